// An operator's kernel: finds its entry, and writes the source of each variant around the user's file.
#pragma once

#include "project/definition.h"
#include "project/operator.h"
#include "project/sources/layout.h"
#include "project/sources/source_text.h"
#include "vendor/op_host/templates.h"

namespace ascsim::op {

// "half"
std::string kernel_type_name(ge::DataType dtype);

class KernelSource {
 public:
  // Nothing if the project has no source for it. The arguments must outlive it.
  static std::unique_ptr<KernelSource> find(const Layout& layout, const host::Registry& registry,
                                            const host::Definition& definition, const soc::Soc& soc,
                                            const std::vector<std::string>& flags);
  KernelSource(SourceText text, KernelEntry entry, const host::Registry& registry, const host::Definition& definition);

  const SourceText& text() const { return text_; }
  const std::string& name() const { return entry_.name; }

  // A key that the kernel has code for.
  uint64_t any_key() const;
  // Why no kernel would run for this key on a card; empty if one would.
  std::string objection_to(uint64_t key) const;
  Variant variant_of(size_t combination, uint64_t key) const;
  std::string preamble_of(const Variant& variant) const;
  // It includes `file`: the first of text(), or a copy of that. Throws Error if the kernel's parameters do not match
  // the prototype.
  std::string source_of(const Variant& variant, const std::string& file) const;
  // The BEGIN_TILING_DATA_DEF struct for that key, or null.
  const host::TilingLayout* layout_for(uint64_t key) const;
  // ASCENDC_TPL_AIV_ONLY and so on, if the key's template selection names one.
  std::optional<uint64_t> selected_kernel_type(uint64_t key) const;
  bool reads_argument_block() const { return reads_argument_block_; }

 private:
  size_t argument_count() const;
  std::string type_macros(size_t combination) const;
  std::string tiling_declarations(const std::optional<host::Instantiation>& instantiation) const;
  std::optional<host::Instantiation> instantiation_of(uint64_t key) const;

  SourceText text_;
  KernelEntry entry_;
  const host::Registry& registry_;
  const host::Definition& definition_;
  const host::TemplateDeclaration* template_ = nullptr;
  std::vector<uint32_t> first_alike_;  // For each combination, the first that gives the kernel the same macros.
  bool reads_key_ = false, conditional_selections_ = false, reads_argument_block_ = false;
};

}  // namespace ascsim::op
