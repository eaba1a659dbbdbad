#include "sim/soc/api_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <stdexcept>
#include <unordered_map>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "sim/soc/soc.h"

namespace ascsim::soc {
namespace {

constexpr std::string_view kHeader = "name,archs,types";
const std::initializer_list<EmbeddedFile> kTableFiles = {
#include "api.inc"
};

isa::DType parse_type(std::string_view name) {
  for (auto type = static_cast<int>(isa::DType::boolean); type < isa::kTypes; ++type) {
    if (name == isa::name_of(static_cast<isa::DType>(type))) return static_cast<isa::DType>(type);
  }
  throw Error(fmt::format("unknown type '{}'", name));
}

std::vector<TypePair> parse_types(std::string_view list) {
  std::vector<TypePair> types;
  for (const std::string& word : split(list, ' ')) {
    if (const size_t arrow = word.find('>'); arrow != std::string_view::npos) {
      types.push_back({parse_type(word.substr(arrow + 1)), parse_type(word.substr(0, arrow))});
    } else {
      types.push_back({parse_type(word), isa::DType::none});
    }
  }
  return types;
}

void parse_line(std::string_view line, std::string_view family, std::vector<ApiRow>& rows) {
  const std::vector<std::string> cells = split_list(line);
  if (cells.size() != 3) throw Error(fmt::format("expected the columns {}", kHeader));
  if (cells[0].empty() || cells[1].empty()) throw Error("expected a name and at least one architecture");
  for (const std::string& word : split(cells[1], ' ')) {
    const uint32_t arch = number_in<uint32_t>(word).value_or(0);
    if (std::ranges::count(all(), arch, &Soc::arch) == 0) throw Error(fmt::format("unknown architecture '{}'", word));
    rows.push_back({cells[0], std::string(family), arch, parse_types(cells[2])});
  }
}

struct Table {
  std::vector<ApiRow> rows;
  std::unordered_map<std::string, std::vector<size_t>> rows_by_name;

  void add(ApiRow row) {
    std::vector<size_t>& indices = rows_by_name[row.name];
    for (const size_t index : indices) {
      if (rows[index].arch != row.arch) continue;
      std::vector<TypePair>& types = rows[index].types;
      if (row.types.empty()) types.clear();
      if (!types.empty()) types.insert(types.end(), row.types.begin(), row.types.end());
      return;
    }
    indices.push_back(rows.size());
    rows.push_back(std::move(row));
  }
};

const Table& table() {
  static const Table& instance = *new Table([] {
    Table result;
    for (const EmbeddedFile& file : kTableFiles) {
      for (ApiRow& row : parse_api_file(file.name, file.text)) result.add(std::move(row));
    }
    return result;
  }());
  return instance;
}

}  // namespace

std::vector<ApiRow> parse_api_file(std::string_view file, std::string_view text) {
  const std::string_view family = file.substr(0, file.rfind('.'));
  std::vector<ApiRow> rows;
  bool has_header = false;
  int number = 0;
  for (const std::string& line : split_list(text, '\n')) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    try {
      if (has_header) {
        parse_line(line, family, rows);
      } else if (line != kHeader) {
        throw Error(fmt::format("expected the header {}", kHeader));
      }
      has_header = true;
    } catch (const std::runtime_error& error) {
      throw Error(fmt::format("data/api/{}:{}: {}", file, number, error.what()));
    }
  }
  return rows;
}

const std::vector<ApiRow>& api_table() { return table().rows; }

const ApiRow* find_api(std::string_view name, uint32_t arch) {
  const auto found = table().rows_by_name.find(std::string(name));
  if (found == table().rows_by_name.end()) return nullptr;
  for (const size_t index : found->second) {
    if (table().rows[index].arch == arch) return &table().rows[index];
  }
  return nullptr;
}

bool is_listed(std::string_view name) { return table().rows_by_name.contains(std::string(name)); }

bool accepts(const ApiRow& row, TypePair types) {
  return row.types.empty() || std::ranges::any_of(row.types, [&](const TypePair& listed) {
           return listed.type == types.type &&
                  (listed.source_type == isa::DType::none || listed.source_type == types.source_type);
         });
}

}  // namespace ascsim::soc
