#include "sim/check/api_types.h"

#include "sim/soc/api_table.h"

namespace ascsim::check {

void ApiTypes::look_up(const isa::Record& record) {
  signature_of(record) = {record.api, record.type, record.source_type};
  const soc::ApiRow* const row = soc::find_api(record.api, soc_.arch);
  if (row != nullptr ? soc::accepts(*row, {record.type, record.source_type}) : !soc::is_listed(record.api)) return;
  const auto spell = [](soc::TypePair types) {
    if (types.source_type == isa::DType::none || types.source_type == types.type)
      return std::string(isa::name_of(types.type));
    return fmt::format("{} to {}", isa::name_of(types.source_type), isa::name_of(types.type));
  };
  reporter_.error(Rule::unsupported_type, record.site, [&] {
    if (row == nullptr) return Message{fmt::format("{} has no {}", soc_.name, record.api)};
    std::string accepted;
    for (const soc::TypePair types : row->types) accepted += (accepted.empty() ? "" : ", ") + spell(types);
    return Message{
        fmt::format("{} does not take {} on {}", record.api, spell({record.type, record.source_type}), soc_.name),
        {{{}, "it takes " + accepted}}};
  });
}

}  // namespace ascsim::check
