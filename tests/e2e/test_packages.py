"""Operator packages: built by CMake or by `ascsim install`, and called through aclnn."""

import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[1] / "project" / "fixture"

# x is the transpose of 0..31 as 8 x 4. The count is -(5 + 10 + 100 * rank + 1000 * 7).
SCALE = "small workspace 161002\nscale 40 10\nused again 161002\nnull input 161001\n"
COUNT = "count -7115 of 1\n"

CALL = """
source opp/vendors/{0}/bin/set_env.bash
c++ $LDFLAGS -std=c++11 "my ops/aclnn_main.cpp" -I"$ASCEND_HOME_PATH/include" -Iopp/vendors/{0}/op_api/include \\
    -Lopp/vendors/{0}/op_api/lib -lcust_opapi -lascendcl -lnnopbase -o call
./call
"""


@pytest.fixture
def project(ascsim):
    return shutil.copytree(PROJECT, ascsim.folder / "my ops")


def test_cmake_builds_an_installer_whose_package_outlives_the_project(ascsim, project):
    ascsim.shell(
        'cmake -S "my ops" -B build && cmake --build build --target binary package\n'
        "build/custom_opp_*.run --install-path=opp"
    )
    shutil.rmtree(project / "op_kernel")
    result = ascsim.shell(CALL.format("sample"))
    assert result.stdout == SCALE + COUNT + "chip Ascend910B1\n"
    assert "needs a workspace of 16777280 bytes, and is given 8" in result.stderr

    library = "opp/vendors/sample/op_impl/ai_core/tbe/op_tiling/liboptiling.so"
    assert ascsim("run", project / "tiling_main.cpp", "--", library).stdout == "6 blocks, key 1\n"

    ascsim.shell("opp/vendors/sample/scripts/uninstall.sh")
    assert not (ascsim.folder / "opp/vendors/sample").exists()


def test_install_needs_no_cmake_and_sets_the_chip(ascsim, project):
    (project / "CMakeLists.txt").unlink()
    before = sorted(project.rglob("*"))
    ascsim("install", project, "--install-path", "opp", "--soc", "ascend310b")
    assert sorted(project.rglob("*")) == before

    result = ascsim.shell(CALL.format("customize"))
    assert result.stdout.startswith(SCALE + "chip Ascend310B")
    assert "no operator CountList for ascend310b" in result.stderr
    assert "changed since" not in result.stderr

    kernel = project / "op_kernel/scale.cpp"
    kernel.write_text("#error edited\n")
    again = ascsim.shell("source opp/vendors/customize/bin/set_env.bash && ./call")
    assert again.stdout == result.stdout
    assert again.stderr.count(f"{kernel} has changed since the package customize was built") == 1
    command = f"ascsim install '{project}' --install-path {ascsim.folder}/opp --vendor customize --soc ascend310b\n"
    assert command in again.stderr


def test_install_refuses_what_is_no_project_or_no_name(ascsim, project):
    assert "is not a folder" in ascsim("install", "missing", status=2).stderr
    refusal = ascsim("install", project, "--install-path", "opp", "--vendor", "../up", status=2)
    assert "cannot be a vendor's name" in refusal.stderr
    assert not (ascsim.folder / "opp").exists()
