"""Kernels of a source that has no main()."""

from __future__ import annotations

import json
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ascsim._command import environment, executable
from ascsim._findings import BuildError, Error, FindingsError, FindingWarning, finding_of
from ascsim._native import read_document

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


def form_of(value: object) -> tuple[str, bytes]:
    """The member of ascsim::BareCall that passes it, and its bytes."""
    if isinstance(value, np.ndarray):
        return "tensor", value.tobytes()
    if isinstance(value, np.void):
        return "structure", value.tobytes()
    if isinstance(value, (int, np.integer, np.bool_)):
        return "number<int64_t>", (int(value) % 2**64).to_bytes(8, "little")
    if isinstance(value, (float, np.floating)):
        return "number<double>", np.float64(value).tobytes()
    raise TypeError(f"a kernel takes NumPy arrays, numbers and structured scalars, not {type(value).__name__}")


def launch(source: Path, name: str, options: Sequence[str], arguments: Sequence[object], blocks: int) -> None:
    if not 0 < blocks < 2**32:
        raise ValueError(f"blocks must be from 1 up, and is {blocks}")
    forms = [form_of(value) for value in arguments]
    passed = ", ".join(f"call.{member}({index})" for index, (member, _) in enumerate(forms))
    # A fixed text and name, so that the build is cached. The macro holds the only part that varies.
    main = executable().parent.parent / "share/ascsim/bare_main.asc"
    macros = [f"-DASCSIM_SOURCE={json.dumps(str(source), ensure_ascii=False)}", f"-DASCSIM_KERNEL={name}"]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(len(forms))]
        for file, (_, data) in zip(files, forms, strict=True):
            file.write_bytes(data)
        report = Path(folder, "report.json")
        command = [str(executable()), "run", str(main), *macros, f"-DASCSIM_ARGUMENTS={passed}", *options]
        command += [f"--json={report}", "--", str(blocks), *map(str, files)]
        done = subprocess.run(command, env=environment(), stderr=subprocess.PIPE, errors="replace", check=False)
        found, launches = read_document(bytes(report)) if report.exists() else ([], 0)
        if done.returncode != 0 and launches == 0:
            raise BuildError(done.stderr)
        for file, value, (_, before) in zip(files, arguments, forms, strict=True):
            if isinstance(value, np.ndarray) and (after := file.read_bytes()) != before:
                value[...] = np.frombuffer(after, value.dtype).reshape(value.shape)
    findings = [finding_of(raw) for raw in found]
    if any(finding.severity == "error" for finding in findings):
        raise FindingsError(findings)
    if done.returncode != 0:
        raise Error(done.stderr)
    for finding in findings:
        warnings.warn(FindingWarning(finding), stacklevel=3)


class Kernels:
    """`kernels.add(x, y, z, blocks=8)` launches the kernel `add`, and leaves its results in the arrays."""

    def __init__(self, source: Path, options: Sequence[str]) -> None:
        self._source, self._options = source, options

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> Callable[..., None]:
        """For a name such as `add<half>`."""
        return lambda *arguments, blocks: launch(self._source, name, self._options, arguments, blocks)


def load_kernels(source: str | Path, *options: str) -> Kernels:
    """The kernels of a source with no main(). `options` are those of `ascsim run`, such as "--soc=Ascend910B4"."""
    return Kernels(Path(source).resolve(strict=True), options)
