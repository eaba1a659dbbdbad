"""`ascsim test` of the Sub project: the first time, with an empty cache, and again."""

import tempfile
from collections.abc import Iterator

from bench.harness import ASCSIM, ROOT, Row, clocked, run


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:

        def test() -> None:
            run(ASCSIM, "test", ROOT / "examples/sub", "--ref", "x - y", env={"ASCSIM_CACHE_DIR": cache})

        yield Row("First test of the Sub project", clocked(test, repeats=1)(), "its budget", 10, 1)
        yield Row("The same test again", clocked(test)(), "its budget", 4, 1)
