"""The `ascsim` command that belongs to this package."""

import os
import sys
from pathlib import Path

from ascsim import _native


def executable() -> Path:
    return Path(os.fsdecode(_native.installation())) / "bin" / "ascsim"


def environment() -> dict[str, str]:
    return {**os.environ, "ASCSIM_PYTHON": os.environ.get("ASCSIM_PYTHON") or sys.executable}
