"""Builds and times the programs of a benchmark."""

import functools
import importlib.util
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ASCSIM = ROOT / "build/bin/ascsim"
OUT = ROOT / "build/bench"
THREADS = "2"
ROUNDS = 3

Timer = Callable[[], float]


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    peer_name: str
    peer: float
    limit: float | None = None
    unit: str = "ms"

    @property
    def holds(self) -> bool:
        return self.limit is None or self.ours <= self.limit * self.peer

    def __str__(self) -> str:
        scale = {"ms": 1e3, "us": 1e6, "MB": 1e-6}.get(self.unit, 1.0)
        ours, peer = (f"{value * scale:.1f} {self.unit}" for value in (self.ours, self.peer))
        limit = "" if self.limit is None else f"{self.limit:.3g}"
        missed = "" if self.holds else "  MISSED"
        return (
            f"{self.work:<44}{ours:>11}  {self.peer_name:<26}{peer:>11}{self.ours / self.peer:>8.2f}{limit:>8}{missed}"
        )


def environment(**extra: str) -> dict[str, str]:
    """Two threads for everybody, and no override of a library's choice of kernel."""
    overrides = ("ASCSIM_", "OPENBLAS_", "ONEDNN_", "DNNL_", "NPY_DISABLE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(overrides)}
    counts = ("ASCSIM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT")
    return kept | dict.fromkeys(counts, THREADS) | extra


def run(*command: object, env: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, env=environment(**(env or {})), check=True, stdout=subprocess.PIPE, text=True).stdout


@functools.cache
def torch_python() -> str | None:
    """TORCH_PYTHON, or the interpreter of tools/torch-environment, or this one if it has PyTorch."""
    ours = ROOT / "build/torch/bin/python"
    if chosen := os.environ.get("TORCH_PYTHON") or (ours.exists() and str(ours)):
        return chosen
    if importlib.util.find_spec("torch"):
        return sys.executable
    print("There is no PyTorch, so its rows are left out. Run tools/torch-environment, or set TORCH_PYTHON.")
    return None


@functools.cache
def kernel(name: str, *flags: str) -> Path:
    OUT.mkdir(parents=True, exist_ok=True)
    run(ASCSIM, "cc", ROOT / f"bench/kernels/{name}.asc", *flags, "-o", OUT / name)
    return OUT / name


@functools.cache
def peer(name: str, *libraries: str) -> Path:
    OUT.mkdir(parents=True, exist_ok=True)
    run("g++", "-O3", "-march=native", "-pthread", ROOT / f"bench/peers/{name}.cpp", *libraries, "-o", OUT / name)
    return OUT / name


def reported(*command: object, checks: bool = False) -> Timer:
    """Times a program by the `seconds` line that it prints."""

    def timer() -> float:
        output = run(*command, env={"ASCSIM_CHECK": str(int(checks))})
        return float(re.findall(r"^seconds (\S+)", output, re.MULTILINE)[-1])

    return timer


def clocked(work: Callable[[], object], repeats: int = 3) -> Timer:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return lambda: min(once() for _ in range(repeats))


def race(*timers: Timer) -> list[float]:
    """The best time of each. They take turns, so that a noisy spell hits all alike."""
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def peak_bytes(*command: object, checks: bool) -> int:
    """The most memory that a program held at once."""
    env = environment(ASCSIM_CHECK=str(int(checks)))
    # The kernel's figure starts from the parent's size, so the parent is a small program.
    words = ["/usr/bin/time", "--format=%M", *map(str, command)]
    done = subprocess.run(words, env=env, check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1]) * 1024
