"""Evaluates the reference of `ascsim test`, in a process that lives as long as the test.

Requests arrive on a socket, each a line of JSON and then the bytes of its inputs. An answer is a 32-bit length,
that much JSON, and the bytes of the outputs. src/operator/test/reference.cpp is the other end, and the only user.
"""

from __future__ import annotations

import inspect
import json
import keyword
import math
import os
import runpy
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from functools import cache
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

FORMAT = 1
SOCKET = 3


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


def decode(data: bytearray, tensor: Fields, *, widen: bool) -> Array:
    if tensor["dtype"] == "bfloat16":
        return from_bfloat16_bits(np.frombuffer(data, np.uint16)).reshape(tensor["shape"])
    array = np.frombuffer(data, tensor["dtype"]).reshape(tensor["shape"])
    return array.astype(np.float32) if widen and array.dtype == np.float16 else array


def encode(value: object, dtype: str) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "biufc" and array.dtype.name != "bfloat16":
        raise UnusableError(f"it gives {type(value).__name__} where an array of numbers is needed")
    return bfloat16_bits(array) if dtype == "bfloat16" else array.astype(dtype, copy=False)


def load_expression(text: str) -> Evaluator:
    try:
        code = compile(text.strip(), "--ref", "eval")
    except (SyntaxError, ValueError) as error:
        raise UnusableError(f"it is neither FILE.py:FUNCTION nor a Python expression: {error}") from None

    def evaluate(tensors: Fields, others: Fields) -> object:
        try:
            return eval(code, {**vars(np), **HELPERS, **others, **tensors})
        except NameError as error:
            raise UnusableError(f"{error}; the operator has {', '.join([*tensors, *others])}") from None

    return evaluate


def load_function(path: str, name: str) -> Evaluator:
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

    return evaluate


@cache
def load(text: str) -> Evaluator:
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


def read_arguments(request: Fields, stream: BufferedRWPair) -> tuple[Fields, Fields]:
    """The inputs, and then the attributes. An msopst function takes a dict for each tensor, outputs included."""
    msopst = request["msopst"]
    tensors: Fields = {}
    for parameter in request["inputs"]:
        values: list[object] = []
        for tensor in parameter["tensors"]:
            data = bytearray(tensor["bytes"])
            stream.readinto(data)
            array = decode(data, tensor, widen=not msopst)
            values.append({**tensor, "value": array} if msopst else array)
        name = identifier(parameter["name"])
        if parameter["dynamic"] and msopst:
            tensors.update({f"{name}{index}": value for index, value in enumerate(values)})
        else:
            tensors[name] = values if parameter["dynamic"] else next(iter(values), None)
    outputs = {output["name"]: output for output in request["outputs"] if msopst and output["name"] not in tensors}
    attributes = {identifier(a["name"]): float(a["real"]) if "real" in a else a["value"] for a in request["attributes"]}
    return tensors, {**outputs, **attributes}


def spread(result: object, outputs: list[Fields]) -> list[object]:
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


def answer(request: Fields, stream: BufferedRWPair) -> tuple[Fields, list[Array]]:
    tensors, others = read_arguments(request, stream)
    try:
        if request["format"] != FORMAT:
            raise UnusableError(f"{__file__} belongs to another version of ascsim")
        values = spread(load(request["reference"])(tensors, others), request["outputs"])
        arrays = [None if v is None else encode(v, request["outputs"][i]["dtype"]) for i, v in enumerate(values)]
    except UnusableError as error:
        return {"unusable": str(error)}, []
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever the reference raises is reported
        return {"error": explain(error)}, []
    outputs = [None if array is None else {"shape": array.shape, "bytes": array.nbytes} for array in arrays]
    return {"outputs": outputs}, [array for array in arrays if array is not None]


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    np.seterr(all="ignore")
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
