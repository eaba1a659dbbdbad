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


SUB_MAIN = """
#include <cstdio>
#include "acl/acl.h"
#include "aclnn/acl_meta.h"
extern "C" aclnnStatus aclnnSubCustomGetWorkspaceSize(const aclTensor*, const aclTensor*, const aclTensor*, uint64_t*,
                                                      aclOpExecutor**);
extern "C" aclnnStatus aclnnSubCustom(void*, uint64_t, aclOpExecutor*, aclrtStream);
int main() {
  float values[3][2] = {{5, 7}, {1, 10}};
  const int64_t shape = 2;
  void *data[3], *workspace = nullptr;
  aclTensor* tensors[3];
  aclInit(nullptr), aclrtSetDevice(0);
  for (int i = 0; i < 3; ++i) {
    aclrtMalloc(&data[i], 8, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(data[i], 8, values[i], 8, ACL_MEMCPY_HOST_TO_DEVICE);
    tensors[i] = aclCreateTensor(&shape, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &shape, 1, data[i]);
  }
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnSubCustomGetWorkspaceSize(tensors[0], tensors[1], tensors[2], &bytes, &executor) != 0) return 3;
  if (bytes > 0) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  if (aclnnSubCustom(workspace, bytes, executor, nullptr) != 0 || aclrtSynchronizeStream(nullptr) != 0) return 4;
  aclrtMemcpy(values[2], 8, data[2], 8, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g %g", values[2][0], values[2][1]);
}
"""


def test_a_package_of_release_0_2_runs(ascsim):
    ascsim.write("main.cpp", SUB_MAIN)
    ascsim.write("package.cpp", (PROJECT.parents[1] / "release-0.2/package.txt").read_text())
    result = ascsim.shell(
        'c++ $LDFLAGS -shared -fPIC -I"$ASCEND_HOME_PATH/include" package.cpp -lascsim -o libcust_opapi.so\n'
        'c++ $LDFLAGS -I"$ASCEND_HOME_PATH/include" main.cpp ./libcust_opapi.so -lascendcl -o main && ./main'
    )
    assert result.stdout == "4 -3"


HAND_WRITTEN_MAIN = """
#include <cstdio>
#include <memory>
#include <vector>
#include "acl/acl.h"
#include "aclnn_scale.h"
void* memory() {
  void* data = nullptr;
  aclrtMalloc(&data, 32 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  return data;
}
aclTensor* matrix(int64_t rows, int64_t columns, aclDataType type, void* data) {
  static std::vector<std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>> made;
  const int64_t shape[] = {rows, columns};
  made.emplace_back(aclCreateTensor(shape, 2, type, nullptr, 0, ACL_FORMAT_ND, shape, 2, data), aclDestroyTensor);
  return made.back().get();
}
template <typename T>
void show(aclOpExecutor* executor, uint64_t bytes, void* out) {
  T values[32];
  if (aclnnScale(memory(), bytes, executor, nullptr) != 0 || aclrtSynchronizeStream(nullptr) != 0) return;
  aclrtMemcpy(values, sizeof values, out, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g %g\\n", values[1], values[30]);
}
int main() {
  aclInit(nullptr), aclrtSetDevice(0);
  float values[32];
  for (int i = 0; i < 32; ++i) values[i] = i;
  void *x = memory(), *y = memory();
  aclrtMemcpy(x, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  aclnnScaleGetWorkspaceSize(2, matrix(4, 8, ACL_FLOAT, x), matrix(8, 4, ACL_DOUBLE, y), &bytes, &executor);
  show<double>(executor, bytes, y);
  aclnnTripleGetWorkspaceSize(matrix(4, 8, ACL_FLOAT, x), matrix(4, 8, ACL_FLOAT, y), &bytes, &executor);
  show<float>(executor, bytes, y);
  std::printf("%d\\n", aclnnScaleGetWorkspaceSize(2, matrix(4, 8, ACL_INT32, x), nullptr, &bytes, &executor));
}
"""


def test_hand_written_aclnn_functions_replace_the_generated_ones(ascsim, project):
    shutil.copytree(Path(__file__).parent / "op_api", project / "op_api")
    (project / "aclnn_main.cpp").write_text(HAND_WRITTEN_MAIN)
    ascsim("install", project, "--install-path", "opp", "--vendor", "own")
    result = ascsim.shell(CALL.format("own"))
    # Elements 1 and 30 of the transpose of 0..31 as 4 x 8 are 8 and 23.
    assert result.stdout == "16.5 46.5\n3 90\n161002\n"
    assert "x is DT_INT32, and must be DT_FLOAT" in result.stderr

    (project / "op_api/more.cpp").write_text("namespace l0op { int Sort(); }\nint more() { return l0op::Sort(); }\n")
    refusal = ascsim("install", project, "--install-path", "opp", status=2).stderr
    assert "l0op::Sort" in refusal
    assert "--generated-aclnn" in refusal
    ascsim("install", project, "--install-path", "opp", "--generated-aclnn")
