"""Evaluates the reference of `ascsim test`, in a process that lives as long as the test.

Requests arrive on a socket, each a line of JSON and then the bytes of its inputs. An answer is a 32-bit length,
that much JSON, and the bytes of the outputs. src/tools/test/reference.cpp is the other end, and the only user.
"""

from __future__ import annotations

import importlib
import inspect
import json
import keyword
import math
import os
import resource
import runpy
import signal
import socket
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any

try:
    import numpy as np
except ImportError:
    # The distribution's NumPy belongs to the system's Python, which need not be the first on the PATH.
    SYSTEM_PYTHON = "/usr/bin/python3"
    if __name__ != "__main__" or os.environ.get("ASCSIM_PYTHON") or not os.path.exists(SYSTEM_PYTHON):
        raise
    os.execve(SYSTEM_PYTHON, [SYSTEM_PYTHON, "-B", *sys.argv], {**os.environ, "ASCSIM_PYTHON": SYSTEM_PYTHON})

if TYPE_CHECKING:
    from io import BufferedRWPair

    Array = np.ndarray[Any, np.dtype[Any]]
    Fields = dict[str, Any]
    Evaluator = Callable[[Fields, Fields], object]

FORMAT = 2
SOCKET = 3
# By how much of its size an input is moved, to see what rounding alone does to the result: a few roundings in a 16-bit
# type, and those of a long sum in the others.
NUDGE = {"float16": 7e-4, "bfloat16": 6e-3, "float32": 1e-6, "complex64": 1e-6, "float64": 1e-15, "complex128": 1e-15}
# The 8-bit floats, with their largest values.
EIGHT_BITS = {"float8_e4m3fn": 448.0, "float8_e5m2": 57344.0}
NUDGE |= dict.fromkeys(EIGHT_BITS, NUDGE["float32"])
# A result within this factor of its type's largest value may overflow on the way.
HEADROOM = 64
# No smooth function moves by this share of its size when its input is nudged.
JUMP = 0.02
# What a reference may allocate for a shape that nobody named: 1 GiB, room for the threads of its libraries, and
# so many times those of its inputs.
SPARE_BYTES, BYTES_PER_INPUT_BYTE = (1 << 30) + (os.cpu_count() or 1) * (64 << 20), 128


class UnusableError(Exception):
    """The reference cannot work for any shape."""


def bfloat16_bits(values: object) -> Array:
    """Rounds to nearest, ties to even."""
    single = np.array(values, dtype=np.float32, ndmin=1)
    bits = single.view(np.uint32)
    rounded = (bits + np.uint32(0x7FFF) + ((bits >> 16) & 1)) >> 16
    return np.where(np.isnan(single), 0x7FC0, rounded).astype(np.uint16).reshape(np.shape(np.asarray(values)))


def from_bfloat16_bits(bits: Array) -> Array:
    return np.asarray(bits.astype(np.uint32) << np.uint32(16)).view(np.float32)


def eight_bit_type(name: str) -> np.dtype[Any]:
    try:
        scalar: type[np.generic] = getattr(importlib.import_module("ml_dtypes"), name)
    except ImportError:
        raise UnusableError(f"NumPy has no {name}: install ml_dtypes") from None
    return np.dtype(scalar)


def softmax(x: Array, axis: int = -1) -> object:
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


HELPERS: Fields = {
    "np": np,
    "numpy": np,
    "math": math,
    "bfloat16": lambda x: from_bfloat16_bits(bfloat16_bits(x)),
    "erf": np.vectorize(math.erf, otypes=[np.float64]),
    "relu": lambda x: np.maximum(x, 0),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softmax": softmax,
}


def receive(tensor: Fields, stream: BufferedRWPair) -> Array:
    data = bytearray(tensor["bytes"])
    stream.readinto(data)
    if tensor["dtype"] == "bfloat16":
        return from_bfloat16_bits(np.frombuffer(data, np.uint16)).reshape(tensor["shape"])
    if tensor["dtype"] in EIGHT_BITS:
        return np.frombuffer(data, eight_bit_type(tensor["dtype"])).astype(np.float32).reshape(tensor["shape"])
    return np.frombuffer(data, tensor["dtype"]).reshape(tensor["shape"])


def encode(array: Array, dtype: str) -> Array:
    if array.dtype.kind not in "biufc" and array.dtype.name not in ("bfloat16", *EIGHT_BITS):
        raise UnusableError(f"it gives {type(array.flat[0]).__name__} where an array of numbers is needed")
    if dtype in EIGHT_BITS:
        return array.astype(eight_bit_type(dtype)).view(np.uint8)
    return bfloat16_bits(array) if dtype == "bfloat16" else array.astype(dtype, copy=False)


def load_expression(text: str) -> tuple[Evaluator, CodeType | None]:
    try:
        code = compile(text.strip(), "--ref", "eval")
    except (SyntaxError, ValueError) as error:
        raise UnusableError(f"it is neither FILE.py:FUNCTION nor a Python expression: {error}") from None

    def evaluate(tensors: Fields, others: Fields) -> object:
        try:
            return eval(code, {**vars(np), **HELPERS, **others, **tensors})
        except NameError as error:
            raise UnusableError(f"{error}; the operator has {', '.join([*tensors, *others])}") from None

    return evaluate, code


def load_function(path: str, name: str) -> tuple[Evaluator, CodeType | None]:
    if not os.path.isfile(path):
        raise UnusableError(f"there is no file {path}")
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    try:
        function = runpy.run_path(path).get(name)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the reference raises is reported
        raise UnusableError(explain(error)) from None
    if not callable(function):
        raise UnusableError(f"{path} has no function '{name}'")
    signature = inspect.signature(function)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())

    def wanted(values: Fields) -> Fields:
        return {key: value for key, value in values.items() if takes_any or key in signature.parameters}

    def evaluate(tensors: Fields, others: Fields) -> object:
        given = [tensor for tensor in tensors.values() if tensor is not None]
        by_name: tuple[list[object], Fields] = ([], wanted({**tensors, **others}))
        in_order = [(given, wanted(others)), ([*tensors.values(), *others.values()], {})]
        for arguments, keywords in [by_name, *in_order] if wanted(tensors) or not given else in_order:
            try:
                signature.bind(*arguments, **keywords)
            except TypeError:
                continue
            return function(*arguments, **keywords)
        raise UnusableError(f"{name}{signature} cannot take the operator's {', '.join([*tensors, *others])}")

    return evaluate, getattr(function, "__code__", None)


@cache
def load(text: str) -> tuple[Evaluator, CodeType | None]:
    path, _, name = text.rpartition(":")
    if path.endswith(".py"):
        return load_function(path, name)
    if text.endswith(".py"):
        raise UnusableError(f"name the function too: {text}:FUNCTION")
    return load_expression(text)


def explain(error: BaseException) -> str:
    """The error, at the innermost line that is the user's."""
    ours = (os.path.dirname(np.__file__), os.path.dirname(os.__file__), __file__, "<", "--ref")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"


def identifier(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def arguments(request: Fields, arrays: list[Array]) -> tuple[Fields, Fields]:
    """The inputs, and then the attributes. An msopst function takes a dict for each tensor, outputs included."""
    msopst = request["msopst"]
    left = iter(arrays)
    tensors: Fields = {}
    for parameter in request["inputs"]:
        values = [{**tensor, "value": next(left)} if msopst else next(left) for tensor in parameter["tensors"]]
        name = identifier(parameter["name"])
        if parameter["dynamic"] and msopst:
            tensors.update({f"{name}{index}": value for index, value in enumerate(values)})
        else:
            tensors[name] = values if parameter["dynamic"] else next(iter(values), None)
    outputs = {output["name"]: output for output in request["outputs"] if msopst and output["name"] not in tensors}
    attributes = {identifier(a["name"]): float(a["real"]) if "real" in a else a["value"] for a in request["attributes"]}
    return tensors, {**outputs, **attributes}


def by_output(result: object, outputs: list[Fields]) -> list[object]:
    """One value for each output; None for one that is not to be compared."""
    names = [output["name"] for output in outputs]
    if isinstance(result, dict):
        if not result or not set(result) <= set(names):
            raise UnusableError(f"it gives the keys {list(result)}, and the outputs are {', '.join(names)}")
        return [result.get(name) for name in names]
    values = list(result) if isinstance(result, (tuple, list)) else [result]
    if all(value is None for value in values):
        raise UnusableError("it gives None")
    if len(values) != len(names):
        raise UnusableError(f"it gives {len(values)} results, and the outputs are {', '.join(names)}")
    return values


class Signals(set[str]):
    """What NumPy's arithmetic complained of: divide, overflow, invalid, or cast for a float that no integer equals."""

    def write(self, message: str) -> None:
        kind = message.removeprefix("Warning: ").split()[0]
        if not message.rstrip().endswith(" cast"):
            self.add(kind)
        elif kind == "invalid":
            self.add("cast")

    def listen(self) -> np.errstate:
        return np.errstate(all="log", under="ignore", call=self)


class Case:
    """One request, with its inputs."""

    def __init__(self, request: Fields, stream: BufferedRWPair) -> None:
        self.request = request
        self.tensors = [tensor for parameter in request["inputs"] for tensor in parameter["tensors"]]
        self.inputs = [receive(tensor, stream) for tensor in self.tensors]
        self.dtypes = [output["dtype"] for output in request["outputs"]]

    def evaluate(self, inputs: list[Array]) -> list[Array | None]:
        """The reference may change the arrays."""
        evaluator, _ = load(self.request["reference"])
        values = by_output(evaluator(*arguments(self.request, inputs)), self.request["outputs"])
        return [None if value is None else np.asarray(value) for value in values]

    def as_declared(self, *, copy: bool) -> list[Array]:
        widen = not self.request["msopst"]
        return [x.astype(np.float32 if widen and x.dtype == np.float16 else x.dtype, copy=copy) for x in self.inputs]

    def expected(self) -> tuple[Fields, list[Array | None]]:
        signals = Signals()
        with signals.listen():
            values = self.evaluate(self.as_declared(copy=False))
            arrays = [
                None if value is None else encode(value, dtype)
                for value, dtype in zip(values, self.dtypes, strict=True)
            ]
        overflows = "overflow" in signals and any(
            value is not None and (value.dtype.kind in "iu" or not np.isfinite(value).all()) for value in values
        )
        _, code = load(self.request["reference"])
        return {
            "divides_by_zero": "divide" in signals,
            "overflows": overflows or "cast" in signals,
            "precise_near_zero": code is not None and not {"expm1", "log1p"}.isdisjoint(code.co_names),
        }, arrays

    def precisely(self, nudged: int = -1, factor: Array | float = 1.0) -> list[Array | None]:
        """In types that neither round nor wrap as the declared ones do, with one input multiplied by `factor`."""
        wider = {"f": np.float64, "c": np.complex128, "i": np.int64, "u": np.int64}
        inputs = [x.astype(x.dtype if x.dtype == np.uint64 else wider.get(x.dtype.kind, x.dtype)) for x in self.inputs]
        if nudged >= 0:
            inputs[nudged] *= factor
        return [None if value is None else scalars(value) for value in self.evaluate(inputs)]

    def sensitivity(self, exact: list[Array | None]) -> list[Array | float]:
        """How far each element moves when the floating-point inputs do, one after the other."""
        random = np.random.default_rng(0)
        total: list[Array | float] = [0.0] * len(exact)
        for index, tensor in enumerate(self.tensors):
            if tensor["dtype"] not in NUDGE:
                continue
            moved: list[Array | float] = [0.0] * len(exact)
            nudge = NUDGE[tensor["dtype"]] * (2 * random.integers(2, size=tensor["shape"], dtype=np.int8) - 1)
            # A result that swings, such as the sine of a huge angle, may come back to where it was at any one distance.
            for step in (1, -1, 0.71, -0.59, 0.43, -0.31) if self.request["unusual"] else (1, -1):
                for i, (before, after) in enumerate(zip(exact, self.precisely(index, 1 + step * nudge), strict=True)):
                    if before is not None and after is not None and before.shape == after.shape:
                        moved[i] = np.maximum(moved[i], distance(before, after))
            total = [sum_ + most for sum_, most in zip(total, moved, strict=True)]
        return total

    def leeway(self) -> tuple[Fields, list[Array | None]]:
        """For each output, two rows of doubles: see Leeway in src/tools/test/compare.h."""
        signals = Signals()
        with signals.listen():
            plain = self.evaluate(self.as_declared(copy=True))
        exact = self.precisely()
        arrays: list[Array | None] = []
        for value, precise, moved, dtype in zip(plain, exact, self.sensitivity(exact), self.dtypes, strict=True):
            if value is None or precise is None or precise.size != scalars(value).size:
                arrays.append(None)
            elif dtype in NUDGE:
                arrays.append(self.leeway_of_floats(scalars(value), precise, moved, dtype, signals))
            else:
                arrays.append(self.leeway_of_integers(scalars(value), precise, moved, dtype))
        return {}, arrays

    def leeway_of_floats(self, plain: Array, exact: Array, moved: Array | float, dtype: str, signals: Signals) -> Array:
        largest = EIGHT_BITS.get(dtype) or float(np.finfo("float32" if dtype == "bfloat16" else dtype).max)
        pole = np.isinf(exact) & (not signals.isdisjoint({"divide", "overflow"}))
        undefined = pole | np.isfinite(exact) & (abs(exact) > largest)
        if self.request["unusual"]:
            undefined |= np.isfinite(exact) & (abs(exact) > largest / HEADROOM)
            has_nan = any(x.dtype.kind in "fc" and np.isnan(x).any() for x in self.inputs)
            undefined |= np.isnan(exact) & ("invalid" in signals and not has_nan)
        if self.request["ties"]:  # A jump right at a tie is what the case is there to try.
            moved = np.where(moved > JUMP * (abs(exact) + 1), 0.0, moved)
        spread = 2 * np.maximum(moved, distance(plain, exact)) if self.request["rounds"] else 0.0
        # Among many ill-conditioned elements a few look steady by chance.
        undefined |= self.request["unusual"] and np.mean(spread > 0.1 * (abs(exact) + np.median(abs(exact)))) > 0.5
        return np.stack([exact, np.where(undefined, np.inf, spread)])

    def leeway_of_integers(self, plain: Array, exact: Array, moved: Array | float, dtype: str) -> Array:
        low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        wavers = (
            (moved > 0) & (abs(exact) <= moved)
            if dtype == "bool"
            else np.trunc(exact - moved) != np.trunc(exact + moved)
        )
        plain, exact = ((x != 0).astype(np.float64) if dtype == "bool" else np.trunc(x) for x in (plain, exact))
        fits = (exact >= low) & (exact <= high)
        unstable = fits & wavers & (not self.request["ties"])
        if self.request["unusual"]:  # With ordinary inputs, a result that does not fit must wrap or saturate.
            unstable |= ~fits | (plain != exact)
        return np.stack([np.clip(exact, low, high), np.where(unstable, np.inf, 0.0)])


def scalars(array: Array) -> Array:
    """Flat doubles, two for each complex element."""
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64).ravel().view(np.float64)


def distance(a: Array, b: Array) -> Array:
    """Infinite where only one is a number."""
    same = (a == b) | np.isnan(a) & np.isnan(b)
    return np.where(same, 0.0, np.nan_to_num(abs(a - b), nan=np.inf, posinf=np.inf))


@contextmanager
def memory_limit(allowance: int) -> Iterator[None]:
    before = resource.getrlimit(resource.RLIMIT_DATA)
    with open("/proc/self/statm", encoding="ascii") as status:
        limit = int(status.read().split()[5]) * resource.getpagesize() + allowance
    if before[0] == resource.RLIM_INFINITY or limit < before[0]:
        resource.setrlimit(resource.RLIMIT_DATA, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def within_bounds(case: Case, most_elements: int) -> tuple[Fields, list[Array | None]]:
    """A guessed shape can ask a reference for the product of its inputs' sizes."""
    load(case.request["reference"])  # What it imports does not count.
    try:
        with memory_limit(SPARE_BYTES + BYTES_PER_INPUT_BYTE * sum(x.nbytes for x in case.inputs)):
            header, arrays = case.expected()
        if all(array is None or array.size <= most_elements for array in arrays):
            return header, arrays
    except MemoryError:
        pass
    return {"error": "a result that is too large", "too_large": True}, []


def answer(request: Fields, stream: BufferedRWPair) -> tuple[Fields, list[Array]]:
    case = Case(request, stream)
    try:
        if request["format"] != FORMAT:
            raise UnusableError(f"{__file__} belongs to another version of ascsim")
        if request["most_elements"]:
            header, arrays = within_bounds(case, request["most_elements"])
        else:
            header, arrays = case.leeway() if request["leeway"] else case.expected()
    except UnusableError as error:
        return {"unusable": str(error)}, []
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the reference raises is reported
        return {"error": explain(error)}, []
    header["outputs"] = [None if array is None else {"shape": array.shape, "bytes": array.nbytes} for array in arrays]
    return header, [array for array in arrays if array is not None]


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    np.seterr(all="ignore")
    warnings.simplefilter("ignore", RuntimeWarning)
    with socket.socket(fileno=SOCKET).makefile("rwb") as stream:
        for line in iter(stream.readline, b""):
            header, arrays = answer(json.loads(line), stream)
            sys.stdout.flush()
            text = json.dumps(header, ensure_ascii=False).encode(errors="replace")
            stream.write(len(text).to_bytes(4, sys.byteorder) + text)
            for array in arrays:
                stream.write(array.tobytes())
            stream.flush()


if __name__ == "__main__":
    serve()
