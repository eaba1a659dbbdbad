// Calls the tiling function of a package's Scale, with no kernel.
#include <cstdio>

#include "tiling/context/context_builder.h"

int main(int, char** arguments) {
  const gert::StorageShape shape = {{3, 64}, {3, 64}};
  auto holder = context_ascendc::ContextBuilder()
                    .NodeIoNum(2, 1)
                    .IrInstanceNum({1, 0})
                    .AddInputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, shape)
                    .AddOutputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, shape)
                    .AddAttr("factor", 2.0F)
                    .BuildTilingContext();
  auto* const context = holder->GetContext<gert::TilingContext>();
  context_ascendc::OpTilingRegistry registry;
  if (!registry.LoadTilingLibrary(arguments[1]) || registry.GetTilingFunc("Scale")(context) != ge::GRAPH_SUCCESS)
    return 1;
  std::printf("%u blocks, key %d\n", context->GetBlockDim(), static_cast<int>(context->GetTilingKey()));
}
