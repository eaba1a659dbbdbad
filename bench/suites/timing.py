"""What predicting the time costs."""

import os
import re
from collections.abc import Iterator

from bench.harness import Row, Timer, kernel, race, reported, run


def profiled(*command: object) -> Timer:
    def timer() -> float:
        output = run(*command, env={"ASCSIM_CHECK": "0", "ASCSIM_PROFILE": os.devnull})
        return float(re.findall(r"^seconds (\S+)", output, re.MULTILINE)[-1])

    return timer


def measure() -> Iterator[Row]:
    for title, command in (
        ("Sub, 16 KiB tiles", (kernel("vector"), "sub", 64 << 20, 16384)),
        ("Matmul", (kernel("matmul_basic", "--soc", "dav-3510"), 2560, 1024, 2560, "half")),
    ):
        with_model, unchecked = race(profiled(*command), reported(*command))
        yield Row(f"{title}, profiled", with_model, "unchecked", unchecked, 3)
