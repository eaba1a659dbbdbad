"""`ascsim tune` on a million elements, with the checks on: the time of a candidate that needs no build."""

import json
from collections.abc import Iterator

from bench.harness import ASCSIM, OUT, ROOT, ROUNDS, THREADS, Row, run


def seconds_a_candidate() -> float:
    OUT.mkdir(parents=True, exist_ok=True)
    case = [ROOT / "examples/add", "--shape", 1 << 20, "--dtype", "float32", "--ref", "x + y"]
    space = ["--vary", "blocks=1..48", "--vary", "ub_bytes=24576,98304"]
    run(ASCSIM, "tune", *case, *space, "--jobs", THREADS, "--json", OUT / "tune.json", env={"ASCSIM_THREADS": "1"})
    result = json.loads((OUT / "tune.json").read_text())
    return float(result["search_seconds"] / result["tried"])


def measure() -> Iterator[Row]:
    best = min(seconds_a_candidate() for _ in range(ROUNDS))
    yield Row("A candidate of the tuner, 1 Mi floats", best, "20 a second", 1 / 20, 1)
