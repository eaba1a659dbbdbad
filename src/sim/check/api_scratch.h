// The APIs that keep data of their own at the top of the Unified Buffer (静态Tensor编程.md, 使用预留UB空间的API范围).
#pragma once

#include <algorithm>
#include <string_view>

#include "ascsim/isa/map.h"
#include "sim/soc/soc.h"

namespace ascsim::check {

inline constexpr uint32_t kScratchBytes = 8 << 10;

inline bool uses_scratch(const isa::Record& call, const soc::Soc& soc) {
  constexpr std::string_view kComposite[] = {"Digamma", "DropOut", "LayerNorm",           "Lgamma",
                                             "Power",   "Select",  "SelectWithBytesMask", "Sign"};
  if (call.internal || soc.features.vector_functions) return false;
  if (call.kind == isa::Kind::scalar_work) return std::ranges::count(kComposite, call.api) != 0;
  if (call.kind != isa::Kind::map) return soc.features.brcb_uses_scratch && std::string_view(call.api) == "Brcb";
  const auto& map = static_cast<const isa::Map&>(call);
  if (map.op == isa::MapOp::add_dequantize_relu) return true;
  // 比较与选择/Select.md: in the modes with a bit for every element.
  return map.op == isa::MapOp::select && map.bits_at == isa::BitsAt::memory && map.bits_stride != 0;
}

}  // namespace ascsim::check
