"""The Python package, from the build tree, and the operators that its tests share."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASCSIM_BUILD_DIR", ROOT / "build"))

os.environ["ASCSIM_CACHE_DIR"] = str(BUILD / "tests" / "cache")
os.environ["PYTHONPATH"] = str(BUILD / "share" / "ascsim" / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
# Only an interpreter needs a sanitizer's runtime preloaded. Compilers would be slow with it.
PRELOAD = os.environ.pop("LD_PRELOAD", "")

import ascsim  # noqa: E402


@pytest.fixture(scope="session")
def python():
    """The command for another interpreter like this one."""
    return ["env", f"LD_PRELOAD={PRELOAD}", sys.executable]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def sub():
    return ascsim.load(ROOT / "examples/sub")


@pytest.fixture(scope="session")
def unruly():
    return ascsim.load(ROOT / "tests/python/project", "Unruly")


@pytest.fixture(scope="session")
def scale():
    return ascsim.load(ROOT / "tests/project/fixture", "Scale")


@pytest.fixture(scope="session")
def row_sum():
    return ascsim.load(ROOT / "tests/e2e/projects/faulty")
