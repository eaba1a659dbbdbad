"""`ascsim tune`, for a loaded operator. It forks its candidates, so it runs in a process of its own."""

from __future__ import annotations

import inspect
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ascsim._command import environment, executable
from ascsim._findings import Error

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping


@dataclass(frozen=True)
class Candidate:
    """One setting of the values. A rejected one has no time, and has the kind of its rejection and the reason."""

    values: dict[str, str]
    predicted_us: float | None
    rejection: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Tuning:
    """`print` gives the table of `ascsim tune`. Times are predictions."""

    best: Candidate
    baseline: Candidate | None  # None if the operator is wrong as it stands.
    candidates: list[Candidate] = field(repr=False)  # Fastest first, and then the rejected.
    patch: str = field(repr=False)  # Makes the sources the winner's: `patch -p1` in the project.
    summary: str = field(repr=False)

    def __str__(self) -> str:
        return self.summary


def reference_option(reference: str | Callable[..., object]) -> str:
    if isinstance(reference, str):
        return reference
    name = getattr(reference, "__qualname__", "")
    path = Path(inspect.getfile(reference)) if inspect.isfunction(reference) else Path()
    if not name.isidentifier() or path.suffix != ".py" or not path.is_file() or reference.__module__ == "__main__":
        raise TypeError(
            "the tuner runs in another process, so `ref` must be a NumPy expression, 'FILE.py:FUNCTION', or a function "
            "at the top level of an imported module"
        )
    return f"{path.resolve()}:{name}"


def vary_options(vary: Mapping[str, str | Iterable[object]]) -> list[str]:
    return [
        f"--vary={name}={values if isinstance(values, str) else ','.join(map(str, values))}"
        for name, values in vary.items()
    ]


def candidate_of(item: dict[str, Any]) -> Candidate:
    return Candidate(item["values"], item.get("predicted_us"), item.get("rejection", ""), item.get("reason", ""))


def of_originals(tuning: Tuning, copy: str, project: str) -> Tuning:
    """For a search on the copy of a project that lies below `copy`: the result with the names of the user's files."""
    start = os.path.commonpath([os.getcwd(), project])
    header = re.compile(rf"^([-+]{{3}} [ab]/).*?{re.escape(os.path.basename(copy))}(/[^\t\n]*)", re.MULTILINE)
    patch = header.sub(lambda found: found[1] + os.path.relpath(found[2], start), tuning.patch)
    summary = tuning.summary.partition("the patch, for")[0].replace(copy, "").rstrip()
    return replace(tuning, patch=patch, summary=summary)


def tune(arguments: list[str]) -> Tuning:
    with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
        result = Path(folder, "result.json")
        run = subprocess.run(
            [executable(), "tune", *arguments, "--json", result],
            env=environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            check=False,
        )
        if run.returncode != 0:
            raise Error((run.stderr + run.stdout).strip().removeprefix("ascsim: error: "))
        document = json.loads(result.read_text(encoding="utf-8"))
    return Tuning(
        candidate_of(document["best"]),
        candidate_of(document["baseline"]) if "baseline" in document else None,
        [candidate_of(item) for item in document["candidates"]],
        document["patch"],
        run.stdout.strip("\n"),
    )
