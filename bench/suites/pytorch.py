"""From an edit of a PyTorch extension's kernel to its result."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness import ASCSIM, ROOT, Row, clocked, run, torch_python


def measure() -> Iterator[Row]:
    python = torch_python()
    if python is None:
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(ROOT / "examples/pytorch", Path(name) / "extension"))
        source = (folder / "scale.asc").read_text()
        edits = itertools.count(1000)
        script = 'cd "$0" && "$1" setup.py --quiet build_ext --inplace && "$1" check.py'

        def edit_and_run() -> None:
            edit = f"  if (GetBlockIdx() == {next(edits)}) return;\n  TPipe pipe;"
            (folder / "scale.asc").write_text(source.replace("  TPipe pipe;", edit))
            run(ASCSIM, "run", "--", "sh", "-c", script, folder, python)

        edit_and_run()
        yield Row("Edit a PyTorch extension, get its result", clocked(edit_and_run, 2)(), "10 seconds", 10, 1)
