"""What users' own scripts call: the toolkit's programs, at the paths where they expect them."""

import json
import shutil

from conftest import ROOT

FIXTURE = ROOT / "tests/project/fixture"


def test_link_makes_a_path_work_and_never_replaces_a_toolkit(ascsim):
    ascsim("link", "Ascend/ascend-toolkit/latest")
    script = "source Ascend/ascend-toolkit/set_env.sh && npu-smi info -m"
    assert "Ascend 910B1" in ascsim.start(["bash", "-ec", script]).stdout
    ascsim("link", "Ascend/ascend-toolkit/latest", "--remove")
    assert list((ascsim.folder / "Ascend/ascend-toolkit").iterdir()) == []

    real = ascsim.write("real/latest/version.info", "8.0")
    assert "is left as it is" in ascsim("link", "real/latest", status=2).stderr
    assert real.read_text() == "8.0"


def test_a_preset_that_names_its_authors_toolkit_gets_ours(ascsim):
    ascsim.write(
        "CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nmessage(${ASCEND_CANN_PACKAGE_PATH})"
    )
    result = ascsim.shell('cmake -B build -DASCEND_CANN_PACKAGE_PATH=/opt/theirs >/dev/null; echo "$ASCEND_HOME_PATH"')
    assert result.stderr == result.stdout


def test_the_steps_of_an_older_build_give_a_working_library(ascsim):
    shutil.copytree(ROOT / "examples/sub", ascsim.folder / "sub")
    ascsim.write("kernels.json", json.dumps({"op_list": [{"bin_filename": "Sub_1"}]}))
    ascsim.write(
        "old.cpp",
        '#include "register/op_def_registry.h"\n#include "register/tilingdata_base.h"\n'
        '#include "tiling/platform/platform_ascendc.h"\n#include "tiling/tiling_api.h"\n',
    )
    ascsim.shell("""
        ours="-I$ASCEND_HOME_PATH/include -L$ASCEND_HOME_PATH/lib64"
        c++ -std=c++11 -fsyntax-only old.cpp $ours
        c++ -g -fPIC -shared -std=c++17 "$PWD"/sub/op_host/*.cpp $ours -lexe_graph -lregister -o host.so
        mkdir out && "$ASCEND_HOME_PATH/toolkit/tools/opbuild/op_build" host.so out
        c++ -fPIC -shared -std=c++11 out/aclnn_*.cpp $ours -lnnopbase -o libcust_opapi.so
        opc kernel.py --input_param=kernels.json --output=out""")
    assert " aclnnSubCustomGetWorkspaceSize" in ascsim.shell("nm -D --defined-only libcust_opapi.so").stdout
    assert (ascsim.folder / "out/aic-ascend910b-ops-info.ini").exists()
    assert (ascsim.folder / "out/Sub_1.json").exists()


def test_msopst_runs_a_case_file_on_the_installed_package(ascsim):
    command = f'ASCEND_OPP_PATH=opp msopst run -i "{ROOT}/examples/sub/cases.json" -soc Ascend910B1 -out st'
    assert "run its installer first" in ascsim.shell(command, status=2).stderr
    ascsim("install", ROOT / "examples/sub", "--install-path", "opp")
    assert (ascsim.folder / "opp/vendors/config.ini").read_text() == "load_priority=customize\n"
    ascsim.shell(command)
    assert [case["verdict"] for case in ascsim.read_json("st/st_report.json")["cases"]] == ["pass"] * 5


def test_mssanitizer_takes_its_documented_options(ascsim):
    ascsim.write(
        "leak.cpp",
        '#include "acl/acl.h"\n'
        "int main() { void* p; aclrtSetDevice(0); return aclrtMalloc(&p, 96, ACL_MEM_MALLOC_HUGE_FIRST); }",
    )
    ascsim("cc", "leak.cpp", "-o", "leak")
    assert "96 bytes" not in ascsim.shell("mssanitizer -t memcheck --block-id 0 ./leak").stderr
    assert "96 bytes" in ascsim.shell("mssanitizer --leak-check=yes ./leak", status=None).stderr
    assert "no option --speed" in ascsim.shell("mssanitizer --speed=1 ./leak", status=2).stderr


def test_a_strided_input_needs_auto_contiguous(ascsim):
    project = shutil.copytree(FIXTURE, ascsim.folder / "ops")
    host = project / "op_host/scale.cpp"
    host.write_text(host.read_text().replace(".AutoContiguous()", ""))
    ascsim("install", project, "--install-path", "opp")
    result = ascsim.shell(
        """
        source opp/vendors/*/bin/set_env.bash
        api=$(echo opp/vendors/*/op_api)
        ascsim cc ops/aclnn_main.cpp -I$api/include -L$api/lib -lcust_opapi -o call
        ./call""",
        status=None,
    )
    assert "the input x of aclnnScale is not contiguous" in result.stderr


def test_a_repositorys_cmake_names_the_kernels_shared_headers(ascsim):
    project = shutil.copytree(ROOT / "examples/sub", ascsim.folder / "repository/math/sub")
    ascsim.write("repository/CMakeLists.txt", "project(all)")
    for folder in ("math", "math/sub"):
        ascsim.write(f"repository/{folder}/CMakeLists.txt", "add_subdirectory(below)")
    ascsim.write("repository/tools/shared.h", "")
    ascsim.write(
        "repository/math/sub/op_kernel/CMakeLists.txt",
        "set(TOOLS ${CMAKE_SOURCE_DIR}/tools)\nget_filename_component(FULL ${TOOLS} ABSOLUTE)\n"
        "add_ops_compile_options(OP_NAME SubCustom OPTIONS -I${FULL})",
    )
    kernel = project / "op_kernel/sub_custom.cpp"
    kernel.write_text('#include "shared.h"\n' + kernel.read_text())
    ascsim("install", project, "--install-path", "opp")
    assert (ascsim.folder / "opp/vendors/customize/op_api/include/aclnn_sub_custom.h").exists()


PRODUCTION = """#include "kernel_operator.h"
using namespace AscendC;
template <typename T> __aicore__ inline T min(T a, T b) { return a < b ? a : b; }
template <int kN> __global__ __vector__ void put(__gm__ int32_t* out) { out[1] = kN; }
template <int kN> __global__ __vector__ void put(__gm__ int32_t* out, int32_t more) { out[2] = kN + more; }
extern "C" __global__ __aicore__ void names(GM_ADDR out, uint32_t never) {
  PRELOAD(2);
  LocalTensor<int32_t> placed(TPosition::VECCALC, 64, 8), same;
  same.address_.logicPos = static_cast<uint8_t>(TPosition::VECCALC);
  same.InitBuffer(64, 8);
  placed.SetValue(0, CeilAlign(33U, 32) + CeilDiv(int64_t{7}, 2U) + min(1, 2));
  GlobalTensor<int32_t> global;
  global.SetGlobalBuffer((__gm__ int32_t*)out);
  uint32_t next;
  if (never) next = never;
  const GlobalTensor<int32_t> ahead = global[next * 32];
  (never ? ahead : global).GetPhyAddr(0)[0] = same.GetValue(0) + placed.address_.bufferAddr * 1000;
}
int main() {
  void* out = nullptr;
  int32_t values[3] = {};
  aclrtSetDevice(0);
  aclrtMalloc(&out, sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST);
  names<<<1, nullptr, nullptr>>>(out, 0);
  put<5><<<1, nullptr, nullptr>>>((int32_t*)out);
  put<5><<<1, nullptr, nullptr>>>((int32_t*)out, 1);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(values, sizeof(values), out, sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST);
  printf("%d %d %d", values[0], values[1], values[2]);
}
"""


def test_the_names_and_habits_of_production_code(ascsim):
    assert ascsim("run", ascsim.write("names.cpp", PRODUCTION)).stdout == "64069 5 6"


def test_the_host_passes_over_the_branch_for_another_chip(ascsim):
    source = """#include "kernel_operator.h"
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 2201
__aicore__ inline void work() { AscendC::printf("tiles\\n"); }
#else
__simd_vf__ inline void work() { AscendC::Reg::MaskReg mask; }
#endif
__global__ __vector__ void kernel() { work(); }
int main() {
  aclrtSetDevice(0);
  kernel<<<1, nullptr, nullptr>>>();
  return aclrtSynchronizeStream(nullptr);
}
"""
    assert "tiles" in ascsim("run", ascsim.write("both.asc", source)).stdout
    assert "tiles" not in ascsim("run", "both.asc", "--soc", "dav-3510").stdout
