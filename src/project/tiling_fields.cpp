#include "project/tiling_fields.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "sim/findings/libdw.h"
#include "vendor/op_host/prototype.h"

namespace ascsim::host {
namespace {

constexpr size_t kMaxShownElements = 64, kMaxFields = 4096;

void flatten_into(const TilingLayout& layout, const std::string& prefix, size_t base, std::vector<FlatField>& fields) {
  for (const TilingField& field : layout.fields) {
    if (field.nested != nullptr) {
      flatten_into(*field.nested, prefix + field.name + ".", base + field.offset, fields);
    } else {
      fields.push_back({prefix + field.name, field.kind, base + field.offset, field.element_bytes, field.count});
    }
  }
}

template <typename Visit>
void for_children(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int status = LIBDW(dwarf_child)(&parent, &child); status == 0; status = LIBDW(dwarf_siblingof)(&child, &child))
    visit(child);
}

// Without typedefs and qualifiers.
bool type_of(Dwarf_Die& die, Dwarf_Die& type) {
  Dwarf_Attribute attribute;
  return LIBDW(dwarf_formref_die)(LIBDW(dwarf_attr_integrate)(&die, DW_AT_type, &attribute), &type) != nullptr &&
         LIBDW(dwarf_peel_type)(&type, &type) == 0;
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return LIBDW(dwarf_formudata)(LIBDW(dwarf_attr)(&die, name, &attribute), &value) == 0 ? value : 0;
}

size_t size_of(Dwarf_Die& type) {
  Dwarf_Word bytes = 0;
  return LIBDW(dwarf_aggregate_size)(&type, &bytes) == 0 ? bytes : 0;
}

void flatten_type(Dwarf_Die type, const std::string& name, size_t offset, std::vector<FlatField>& fields) {
  const size_t bytes = size_of(type);
  const bool is_array = LIBDW(dwarf_tag)(&type) == DW_TAG_array_type;
  while (LIBDW(dwarf_tag)(&type) == DW_TAG_array_type) {
    if (!type_of(type, type)) return;
  }
  const size_t element_bytes = size_of(type);
  if (element_bytes == 0 || fields.size() >= kMaxFields) return;

  const int tag = LIBDW(dwarf_tag)(&type);
  if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) {
    const Dwarf_Word encoding = number_of(type, DW_AT_encoding);
    const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    const char kind = encoding == DW_ATE_float ? 'f' : encoding == DW_ATE_boolean ? 'b' : is_signed ? 'i' : 'u';
    if (element_bytes <= 8) fields.push_back({name, kind, offset, element_bytes, is_array ? bytes / element_bytes : 0});
  } else if (is_array) {
    for (size_t i = 0; i < bytes / element_bytes; ++i) {
      flatten_type(type, fmt::format("{}[{}]", name, i), offset + i * element_bytes, fields);
    }
  } else {
    for_children(type, [&](Dwarf_Die& member) {
      Dwarf_Die member_type;
      const bool is_data =
          LIBDW(dwarf_tag)(&member) == DW_TAG_member || LIBDW(dwarf_tag)(&member) == DW_TAG_inheritance;
      if (!is_data || LIBDW(dwarf_hasattr)(&member, DW_AT_declaration) != 0 ||
          LIBDW(dwarf_hasattr)(&member, DW_AT_bit_size) != 0 || !type_of(member, member_type)) {
        return;
      }
      const char* const own = LIBDW(dwarf_diename)(&member);
      flatten_type(member_type, own == nullptr ? name : name + (name.empty() ? "" : ".") + own,
                   offset + number_of(member, DW_AT_data_member_location), fields);
    });
  }
}

// The template arguments of TilingContext::GetTilingData, in and below `scope`.
void collect_tiling_types(Dwarf_Die& scope, std::vector<Dwarf_Die>& types) {
  for_children(scope, [&](Dwarf_Die& die) {
    const char* const text = LIBDW(dwarf_diename)(&die);
    const std::string_view name = text == nullptr ? "" : text;
    if (name == "gert" || name == "TilingContext") collect_tiling_types(die, types);
    if (LIBDW(dwarf_tag)(&die) != DW_TAG_subprogram || !name.starts_with("GetTilingData<")) return;
    for_children(die, [&](Dwarf_Die& parameter) {
      Dwarf_Die type;
      if (LIBDW(dwarf_tag)(&parameter) == DW_TAG_template_type_parameter && type_of(parameter, type))
        types.push_back(type);
    });
  });
}

std::string read_element(const FlatField& field, const uint8_t* at) {
  uint64_t bits = 0;
  std::memcpy(&bits, at, field.element_bytes);
  const size_t unused = 64 - 8 * field.element_bytes;
  if (field.kind == 'f' && field.element_bytes == 4)
    return fmt::to_string(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (field.kind == 'f' && field.element_bytes == 8) return fmt::to_string(std::bit_cast<double>(bits));
  return field.kind == 'i' ? fmt::to_string(static_cast<int64_t>(bits << unused) >> unused) : fmt::to_string(bits);
}

template <typename T>
bool parse_into(std::string_view text, void* bits) {
  const std::optional<T> value = number_in<T>(text);
  if (value) std::memcpy(bits, &*value, sizeof(T));
  return value.has_value();
}

std::string type_name(const TilingField& field) {
  if (field.nested != nullptr)
    return std::string(field.nested->in_library ? "::AscendC::tiling::" : "::") + field.nested->name;
  if (field.kind == 'f') return field.element_bytes == 4 ? "float" : "double";
  return field.kind == 'b' ? "bool" : fmt::format("{}int{}_t", field.kind == 'u' ? "u" : "", 8 * field.element_bytes);
}

void write_struct(const TilingLayout& layout, std::set<std::string>& written, std::string& text) {
  if (layout.in_library || !written.insert(layout.name).second) return;
  std::string body;
  bool after_struct = false;  // The library's plain structs lack the host's padding.
  for (const TilingField& field : layout.fields) {
    if (field.nested != nullptr) write_struct(*field.nested, written, text);
    body +=
        fmt::format("  {}{} {}{};\n", after_struct || field.nested != nullptr ? "alignas(8) " : "", type_name(field),
                    field.name, field.count == 0 ? " = {}" : fmt::format("[{}] = {{}}", field.count));
    after_struct = field.nested != nullptr;
  }
  text += fmt::format("struct alignas(8) {0} {{\n{1}}};\nstatic_assert(sizeof({0}) == {2});\n", layout.name, body,
                      layout.bytes);
}

}  // namespace

std::vector<FlatField> flatten(const TilingLayout& layout) {
  std::vector<FlatField> fields;
  flatten_into(layout, "", 0, fields);
  return fields;
}

std::vector<FlatField> plain_struct_fields(const fs::path& library, size_t bytes,
                                           const std::function<bool(const std::string&)>& wanted) {
  if (findings::libdw() == nullptr) return {};
  const int file = open(library.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  Dwarf* const dwarf = LIBDW(dwarf_begin)(file, DWARF_C_READ);
  std::vector<Dwarf_Die> types;
  Dwarf_Die unit_die;
  for (Dwarf_CU* unit = nullptr;
       LIBDW(dwarf_get_units)(dwarf, unit, &unit, nullptr, nullptr, &unit_die, nullptr) == 0;) {
    collect_tiling_types(unit_die, types);
  }
  std::vector<FlatField> fields;
  for (Dwarf_Die& type : types) {
    const char* const name = LIBDW(dwarf_diename)(&type);
    if (size_of(type) != bytes) continue;
    fields.clear();
    flatten_type(type, "", 0, fields);
    if (name != nullptr && wanted(name)) break;
  }
  LIBDW(dwarf_end)(dwarf);
  close(file);
  return fields;
}

std::vector<FlatField> word_fields(size_t bytes) {
  std::vector<FlatField> fields;
  for (size_t offset = 0; offset + 4 <= bytes && fields.size() < kMaxShownElements; offset += 4) {
    fields.push_back({fmt::format("+{}", offset), 'u', offset, 4, 0});
  }
  return fields;
}

std::string read_field(const FlatField& field, std::span<const uint8_t> data) {
  if (field.offset + field.element_bytes * std::max<size_t>(field.count, 1) > data.size()) return "?";
  if (field.count == 0) return read_element(field, &data[field.offset]);
  std::vector<std::string> items;
  for (size_t i = 0; i < std::min(field.count, kMaxShownElements); ++i) {
    items.push_back(read_element(field, &data[field.offset + i * field.element_bytes]));
  }
  return fmt::format("[{}{}]", fmt::join(items, ", "), field.count > kMaxShownElements ? ", ..." : "");
}

void write_field(const FlatField& field, std::string_view value, std::span<uint8_t> data) {
  if (field.count != 0 || field.offset + field.element_bytes > data.size()) {
    throw Error(fmt::format("the tiling field {} is not one number within the tiling data", field.name));
  }
  uint64_t bits = 0;
  const size_t unused = 64 - 8 * field.element_bytes;
  bool fits = false;
  if (field.kind == 'f') {
    fits = field.element_bytes == 4 ? parse_into<float>(value, &bits) : parse_into<double>(value, &bits);
  } else if (field.kind == 'i') {
    fits = parse_into<int64_t>(value, &bits) &&
           static_cast<int64_t>(bits << unused) >> unused == static_cast<int64_t>(bits);
  } else {
    fits = parse_into<uint64_t>(value, &bits) && bits <= (field.kind == 'b' ? 1 : UINT64_MAX >> unused);
  }
  if (!fits) throw Error(fmt::format("the tiling field {} cannot hold {}", field.name, value));
  std::memcpy(&data[field.offset], &bits, field.element_bytes);
}

std::string kernel_structs(const std::vector<const TilingLayout*>& layouts) {
  std::set<std::string> written;
  std::string text;
  for (const TilingLayout* layout : layouts) write_struct(*layout, written, text);
  return text;
}

}  // namespace ascsim::host
