"""Installations, used from another folder. Those of pip each build ascsim anew, so they need ASCSIM_SLOW_TESTS=1."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import BUILD, ROOT

C_PROGRAM = '#include "acl/acl.h"\nint main(void) { return aclInit(0) + 3; }'
PYTHON_PROGRAM = """
import ascsim, numpy as np
x, y = np.arange(2000, dtype=np.float32).reshape(2, -1)
assert (ascsim.load("sub")(x, y) == -1000).all()
"""


@pytest.fixture
def newcomer(ascsim):
    """Has a home of its own, with a copy of the Sub project."""
    ascsim.environment |= {"HOME": str(ascsim.folder), "XDG_DATA_HOME": "", "XDG_CACHE_HOME": ""}
    del ascsim.environment["ASCSIM_CACHE_DIR"]
    shutil.copytree(ROOT / "examples/sub", ascsim.folder / "sub")
    ascsim.write("a.c", C_PROGRAM)
    return ascsim


@pytest.fixture
def prefix(newcomer):
    newcomer.start(["cmake", "--install", BUILD, "--prefix", "first"])
    prefix = (newcomer.folder / "first").rename(newcomer.folder / "second home")
    newcomer.path = prefix / "bin/ascsim"
    return prefix


def test_a_cmake_installation_can_be_moved_and_needs_no_checkout(newcomer, prefix):
    case = ["--ref", "x - y", "--shape", "1000", "--dtype", "float32"]
    settings = {"ASCSIM_VERBOSE": "1", "ASCSIM_PYTHON": sys.executable}
    commands = newcomer("test", "sub", *case, env=settings).stderr
    assert "second home" in commands and str(ROOT) not in commands
    assert all(link.resolve().is_relative_to(prefix) for link in prefix.rglob("*") if link.is_symlink())

    script = '. "second home/share/ascsim/toolkit/bin/setenv.bash" && bisheng a.c -o a && ldd a && ./a'
    libraries = newcomer.start(["bash", "-c", script], status=3).stdout.splitlines()
    ours = [line for line in libraries if any(name in line for name in ("ascsim", "boost", "fmt", "hwy"))]
    assert len(ours) == 4 and all("second home" in line for line in ours)


def test_an_installation_without_links_completes_itself(newcomer, prefix):
    """As a wheel's does."""
    for link in [path for path in prefix.rglob("*") if path.is_symlink()]:
        link.unlink()
    script = 'bisheng a.c -o a && touch "$ASCEND_OPP_PATH/vendors/kept" && echo "$ASCEND_HOME_PATH" && ./a'
    toolkit = newcomer.shell(script, status=3).stdout.strip()
    assert toolkit.startswith(f"{newcomer.folder}/.local/share/ascsim/")

    # An upgrade.
    (prefix / "share/ascsim/toolkit/include/new.h").touch()
    os.utime(prefix / "lib/libascsim.so", (1, 1))
    assert newcomer.shell('cd "$ASCEND_HOME_PATH" && ls include/new.h opp/vendors/kept && pwd').stdout.endswith(
        toolkit + "\n"
    )


@pytest.mark.skipif(not os.environ.get("ASCSIM_SLOW_TESTS"), reason="builds ascsim anew; set ASCSIM_SLOW_TESTS=1")
@pytest.mark.parametrize("route", ["folder", "wheel", "git"])
def test_pip_gives_the_command_and_the_package(newcomer, route):
    checkout, environment = newcomer.folder / "checkout", newcomer.folder / "environment"
    subprocess.run(["git", "clone", "--quiet", ROOT, checkout], check=True)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    pip, source = environment / "bin/pip", {"git": f"git+file://{checkout}"}.get(route, checkout)
    if route == "wheel":
        subprocess.run([pip, "wheel", "--quiet", "--no-deps", checkout], cwd=newcomer.folder, check=True)
        (source,) = newcomer.folder.glob("ascsim-*.whl")
    subprocess.run([pip, "install", "--quiet", source], check=True)
    shutil.rmtree(checkout)
    environment = environment.rename(newcomer.folder / "moved")

    newcomer.path = environment / "bin/ascsim"
    newcomer("test", "sub", "--ref", "x - y", "--shape", "1000", "--dtype", "float32")
    newcomer.start([environment / "bin/python", "-c", PYTHON_PROGRAM])
    newcomer.shell("bisheng a.c -o a && ./a", status=3)
