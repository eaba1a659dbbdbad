// The named numbers in an operator's tiling data.
#pragma once

#include <functional>
#include <span>

#include "ascsim/host/register/tilingdata_base.h"
#include "base/files.h"

namespace ascsim::host {

// A number or an array of them; nested structs are written out.
struct FlatField {
  std::string name;  // "matmul.baseM"
  char kind;         // As in TilingField.
  size_t offset, element_bytes, count;
};

std::vector<FlatField> flatten(const TilingLayout& layout);

// From the library's debug information: a struct of that size that it passes to GetTilingData, preferring one whose
// name is `wanted`. Empty if there is none.
std::vector<FlatField> plain_struct_fields(const fs::path& library, size_t bytes,
                                           const std::function<bool(const std::string&)>& wanted);

// Each 32-bit word, named "+0", "+4" and so on.
std::vector<FlatField> word_fields(size_t bytes);

// Nothing lies past the data's end: a field there reads as "?", and cannot be written.
std::string read_field(const FlatField& field, std::span<const uint8_t> data);
// Throws Error for an array, or a value that the field cannot hold.
void write_field(const FlatField& field, std::string_view value, std::span<uint8_t> data);

// The C++ that gives a kernel these structs, and the ones nested in them.
std::string kernel_structs(const std::vector<const TilingLayout*>& layouts);

}  // namespace ascsim::host
