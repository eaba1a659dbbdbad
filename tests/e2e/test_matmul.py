"""The Matmul class through the compiler driver."""

from conftest import ROOT

MIXED = """
#include <cstdio>
#include "acl/acl.h"
#include "lib/matmul_intf.h"
using namespace matmul;
using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
constexpr MatmulConfig config() {
  MatmulConfig result = CFG_NORM;
  result.intraBlockPartSum = PART_SUM;
  return result;
}
constexpr MatmulConfig kConfig = config();

__global__ __aicore__ void kernel(__kfc_workspace__ GM_ADDR workspace) {
  TPipe pipe;
  Matmul<Half, Half, Half, Half, kConfig> mm;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm);
  std::printf("client %d at %d\\n", int(GetBlockIdx()), int(workspace - GetSysWorkSpacePtr()));
}

int main() {
  void* workspace = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  kernel<<<1, nullptr, nullptr>>>(static_cast<uint8_t*>(workspace));
  return aclrtSynchronizeStream(nullptr);
}
"""


def test_the_benchmark_checks_its_ragged_product(ascsim):
    result = ascsim("run", ROOT / "bench/kernels/matmul_class.asc", "--", 300, 70, 500)
    assert result.stdout.startswith("seconds ")
    assert "warning" not in result.stderr


def test_only_clients_run_on_and_their_workspace_follows_the_systems(ascsim):
    ascsim.write("mixed.asc", MIXED)
    lines = ascsim("run", "mixed.asc", "-DPART_SUM=false").stdout.splitlines()
    assert sorted(line for line in lines if "client" in line) == [f"client {i} at {16 << 20}" for i in (0, 1)]


def test_an_unsupported_config_is_named(ascsim):
    ascsim.write("mixed.asc", MIXED)
    result = ascsim("run", "mixed.asc", "-DPART_SUM=true", status=2)
    assert "does not implement MatmulConfig::intraBlockPartSum" in result.stderr
