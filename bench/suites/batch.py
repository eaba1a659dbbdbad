"""`ascsim batch` on new element-wise operators, from an empty cache: two dtypes, the whole sweep, and a prediction."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness import ASCSIM, THREADS, Row, clocked, run
from bench.operators import HALF_TOLERANCE, STEPS, write_project

COUNT = 20


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(0, len(STEPS), len(STEPS) // COUNT):
            write_project(folder / "candidates" / str(number), number)
        options = ["--ref", "reference.py:golden", "--rtol", HALF_TOLERANCE, "--atol", HALF_TOLERANCE]
        env = {"ASCSIM_CACHE_DIR": str(folder / "cache"), "ASCSIM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

        def batch() -> None:
            run(ASCSIM, "batch", folder / "candidates", *options, "--jobs", THREADS, "--out", folder / "out", env=env)

        yield Row("A new operator in a batch, with its build", clocked(batch, 1)() / COUNT, "15 a minute", 60 / 15, 1)
