// The insides of an Operator.
#pragma once

#include "ascsim/api/language/launch.h"
#include "compiler/build.h"
#include "project/kernel_source.h"
#include "project/sources/archive.h"

namespace ascsim::op {

struct Operator::Parts {
  const soc::Soc& soc;
  host::Definition definition;
  fs::path host_library;
  compiler::CompileOptions compile_options;
  const SourceArchive* archive = nullptr;  // If the project is pinned.
  std::unique_ptr<KernelSource> kernel = nullptr;
  std::map<Variant, const lowering::KernelImage*> entries = {};
  Coverage coverage = {};
  std::shared_ptr<void> compile_info = nullptr;  // Made on the first tiling.
  std::vector<uint8_t> tiling_buffer = {};

  // As on a card, neither the tiling nor the kernel runs when every output is empty.
  bool skips(const Call& call) const;
};

// Throws Error unless the call has the prototype's parameters and attributes, and sane shapes.
void check_call(const Prototype& prototype, const Call& call);

}  // namespace ascsim::op
