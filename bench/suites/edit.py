"""From an edit of a kernel to its result."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness import ASCSIM, ROOT, Row, clocked, race, run

SMALL_PROGRAM = """#include <iostream>
#include <vector>

int main() {
  std::vector<int> values(10);
  for (int i = 0; i < 10; ++i) values[i] = i * i;
  for (int value : values) {
    std::cout << value << '\\n';
  }
}
"""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "small.cpp").write_text(SMALL_PROGRAM)
        source = (ROOT / "examples/demo/sub.asc").read_text()
        edits = itertools.count()

        def edit_and_run() -> None:
            edited = source.replace(
                "  TPipe pipe;", f"  if (GetBlockIdx() == {1000 + next(edits)}) return;\n  TPipe pipe;"
            )
            assert edited != source
            (folder / "sub.asc").write_text(edited)
            run(ASCSIM, "run", folder / "sub.asc")

        edit_and_run()
        ours, compiler = race(
            clocked(edit_and_run),
            clocked(lambda: run("g++", "-O2", "-g", folder / "small.cpp", "-o", folder / "small")),
        )
        yield Row("Edit the demo's kernel, get its result", ours, "g++ -O2 -g, ten lines", compiler, 1)
