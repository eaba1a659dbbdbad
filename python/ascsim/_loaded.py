"""An operator project, built and ready to call."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ascsim import _native, _tuning
from ascsim._arrays import Spec, fill, wrap
from ascsim._findings import Error, FindingsError, FindingWarning, RefusedError, finding_of
from ascsim._native import Step
from ascsim._profile import Profile
from ascsim._prototype import Bound, Prototype

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    StrPath = str | os.PathLike[str]

MOST_THREADS = 1024


@dataclass(frozen=True)
class Tiling:
    """What the host code makes of a call. `tiling["tileNum"]` is a field."""

    blocks: int
    key: int
    workspace_bytes: int  # With the system's part.
    fields: dict[str, Any]  # Numbers and lists of them. A nested struct's are named "matmul.baseM".
    outputs: dict[str, Spec | list[Spec] | None]
    data: bytes = field(repr=False)

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]


def field_value(text: str) -> object:
    if text.startswith("["):
        return [field_value(item.strip()) for item in text[1:-1].split(",") if item]
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text, text)


class Operator:
    """Made by `load`. Its arguments are the inputs and then the attributes, by position or by name."""

    def __init__(self, caller: _native.Caller, folder: str, flags: list[str], options: list[str]) -> None:
        self._caller = caller
        self._folder = folder
        self._flags = flags
        self._options = options
        self._prototype = Prototype(caller)
        self.name = self._prototype.name
        self.soc = caller.soc
        self.inputs = self._prototype.inputs
        self.outputs = self._prototype.outputs
        self.attributes = self._prototype.attributes

    def __repr__(self) -> str:
        return f"<ascsim.Operator {self._prototype} on {self.soc}>"

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Runs the kernel, and returns its output or a tuple of them: PyTorch tensors if any input is one.

        `out` takes arrays to fill, or a `Spec` for an output whose shape the operator does not infer.
        Raises FindingsError if a check fails or the kernel crashes.
        """
        return self._call(Step.run, arguments, named)[1]

    def tiling(self, /, *arguments: Any, **named: Any) -> Tiling:
        """Runs the host code alone. A `Spec` may stand for any input whose values it does not read."""
        called, _ = self._call(Step.plan, arguments, named)
        blocks, key, workspace_bytes, data, fields = self._caller.tiling(called)
        specs = self._grouped([[Spec(tuple(shape), dtype) for dtype, shape, _ in group] for group in called.outputs()])
        outputs = {parameter.name: spec for parameter, spec in zip(self.outputs, specs, strict=True)}
        return Tiling(blocks, key, workspace_bytes, {name: field_value(text) for name, text in fields}, outputs, data)

    def profile(self, /, *arguments: Any, **named: Any) -> Profile:
        """Runs the kernel as a call does, and predicts its time on the chip."""
        called, outputs = self._call(Step.profile, arguments, named)
        run = called.run()
        if run is None:
            raise Error(f"the outputs of {self.name} are empty, so no kernel runs and there is nothing to predict")
        return Profile(run, outputs)

    def tune(
        self,
        /,
        *arguments: Any,
        vary: Mapping[str, str | Iterable[object]] | None = None,
        ref: str | Callable[..., object] | None = None,
        budget: int | str | None = None,
        options: Iterable[str] = (),
        **named: Any,
    ) -> _tuning.Tuning:
        """Searches for the fastest correct configuration at these arguments' shapes and dtypes, on random inputs.

        `vary` maps each macro, constant, tiling field or "blocks" to its values, or to a range such as "64..8192:x2";
        without it the tuner proposes some. Without `ref`, outputs must match the unchanged operator's. `budget` is a
        number of candidates, or a time such as "90s". `options` are any others of `ascsim tune`.
        Neither the sources nor this object change. Raises Error if no candidate is right.
        """
        bound = self._prototype.bind(arguments, named)
        copy, folder, flags = "", self._folder, self._flags
        if edited := self._caller.copy_of_sources():
            copy, folder, flags = os.fsdecode(edited[0]), os.fsdecode(edited[1]), list(map(os.fsdecode, edited[2]))
        command = [copy + folder, *(f"--flag={flag}" for flag in flags), *self._options]
        command += [f"--op={self.name}", *self._caller.options(*bound[:4])]
        command += _tuning.vary_options(vary or {})
        command += [] if ref is None else [f"--ref={_tuning.reference_option(ref)}"]
        command += [] if budget is None else [f"--budget={budget}"]
        tuning = _tuning.tune([*command, *options])
        return _tuning.of_originals(tuning, copy, folder) if copy else tuning

    def _call(self, step: Step, arguments: tuple[object, ...], named: dict[str, Any]) -> tuple[_native.Called, Any]:
        bound = self._prototype.bind(arguments, named)
        on_main_thread = threading.current_thread() is threading.main_thread()
        called = self._caller.call(step, on_main_thread, *bound[:4], bound.in_place)
        if printed := called.printed:
            sys.stdout.write(printed)
        if refusal := called.refusal:
            raise RefusedError(f"{self.name}: {refusal.strip()}")
        outputs = self._results(called, bound) if called.completed else None
        findings = [finding_of(raw) for raw in called.findings()]
        if (step is not Step.plan and not called.completed) or any(f.severity == "error" for f in findings):
            raise FindingsError(findings, outputs)
        for finding in findings:
            warnings.warn(FindingWarning(finding), stacklevel=3)
        return called, outputs

    def _results(self, called: _native.Called, bound: Bound) -> Any:
        groups: list[list[Any]] = []
        for tensors, targets in zip(called.outputs(), bound.targets, strict=True):
            groups.append([])
            for i, (dtype, shape, data) in enumerate(tensors):
                assert data is not None
                fresh = not targets or isinstance(targets[i], Spec)
                array = wrap(dtype, shape, data, torch=bound.torch) if fresh else fill(targets[i], dtype, shape, data)
                groups[-1].append(array)
        results = self._grouped(groups)
        return results[0] if len(results) == 1 else tuple(results)

    def _grouped(self, groups: list[list[Any]]) -> list[Any]:
        """A list for a dynamic output, and None for an absent one."""
        return [
            group if parameter.presence == "dynamic" else next(iter(group), None)
            for parameter, group in zip(self.outputs, groups, strict=True)
        ]


def load(
    project: StrPath,
    name: str | None = None,
    *,
    soc: str | None = None,
    defines: Mapping[str, object] | None = None,
    include: StrPath | Iterable[StrPath] = (),
    flags: Iterable[str] = (),
    check: bool | None = None,
    allow: str | Iterable[str] = (),
    strict: bool | None = None,
    timeout: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
) -> Operator:
    """Builds the host code of a folder with op_host/ and op_kernel/. Each kernel is built on its first call.

    `name` chooses among several operators. The rest are the command's options: --soc, -D (None gives a macro no
    value), -I, --flag, --no-check, --allow, --strict, --timeout, --threads and --seed. The ASCSIM_ variables are their
    defaults. The operator keeps the sources as they are now: load again after an edit.
    """
    if not 0 <= (timeout or 0) < float("inf") or not 0 <= (threads or 0) <= MOST_THREADS or (seed or 0) >> 64:
        raise ValueError(f"timeout and seed must be from 0 up, and threads from 0 to {MOST_THREADS}")
    folder = os.path.abspath(project)
    folders = [include] if isinstance(include, (str, os.PathLike)) else include
    allowed = [allow] if isinstance(allow, str) else list(allow)
    flags = [flags] if isinstance(flags, str) else list(flags)
    for macro, value in (defines or {}).items():
        flags.append(f"-D{macro}" if value is None else f"-D{macro}={int(value) if isinstance(value, bool) else value}")
    flags += [f"-I{os.path.abspath(path)}" for path in folders]
    encoded = [os.fsencode(flag) for flag in flags]
    caller = _native.Caller(
        os.fsencode(folder), name or "", soc or "", encoded, check, allowed, strict, timeout, threads, seed
    )

    settings = {"soc": caller.soc, "timeout": timeout, "threads": threads, "seed": seed}
    options = [f"--{option}={value}" for option, value in settings.items() if value is not None]
    options += [f"--allow={rule}" for rule in allowed] + (["--strict"] if strict else [])
    return Operator(caller, folder, flags, [*options, *(["--no-check"] if check is False else [])])
