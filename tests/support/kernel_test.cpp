#include "support/kernel_test.h"

#include "sim/check/checker.h"
#include "sim/runtime/settings.h"

namespace ascsim::testing {

const findings::Finding* Result::find(isa::Rule rule) const {
  for (const findings::Finding& finding : findings) {
    if (finding.rule == rule) return &finding;
  }
  return nullptr;
}

bool Result::has_error(isa::Rule rule) const {
  for (const findings::Finding& finding : findings) {
    if (finding.rule == rule && finding.severity == findings::Severity::error) return true;
  }
  return false;
}

std::ostream& operator<<(std::ostream& out, const Result& result) {
  out << (result.completed ? "completed" : "failed") << " with " << result.findings.size() << " findings";
  for (const findings::Finding& finding : result.findings) {
    out << '\n'
        << finding.location.file << ':' << finding.location.line << ": " << finding.message << " ["
        << isa::name_of(finding.rule) << ']';
    for (const findings::Note& note : finding.notes) out << "\n  line " << note.location.line << ": " << note.message;
  }
  return out;
}

Chip::Chip(const char* soc, machine::Options options) {
  options.reference |= runtime::Settings::from_environment().machine.reference;
  device_ = std::make_unique<machine::Device>(soc::find(soc), options);
  if (options.checks) {
    checker_ = check::make_checker(device_->soc(), options.reference);
    device_->listen(*checker_);
  }
}

Chip::~Chip() { findings::take_all(); }

Result Chip::run(const std::function<void()>& kernel, uint32_t blocks, isa::CoreMix mix) {
  return run(kernel, blocks, isa::Kernel{.name = "kernel", .mix = mix});
}

Result Chip::run(const std::function<void()>& kernel, uint32_t blocks, const isa::Kernel& description,
                 const isa::Operands* operands) {
  const machine::Outcome outcome =
      device_->run({.kernel = description,
                    .blocks = blocks,
                    .entry = [](const void* body) { (*static_cast<const std::function<void()>*>(body))(); },
                    .arguments = &kernel,
                    .operands = operands});
  return {!outcome.failure, findings::take_all()};
}

}  // namespace ascsim::testing
