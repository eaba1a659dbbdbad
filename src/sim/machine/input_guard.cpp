#include "sim/machine/input_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "sim/machine/mapping.h"

namespace ascsim::machine {
namespace {

// Up to here, copying and comparing costs less than changing the protection twice.
constexpr uint64_t kComparedBytes = 64 << 10;

uint64_t page_bytes() { return sysconf(_SC_PAGESIZE); }
uint8_t* page_start(const uint8_t* at) {
  return const_cast<uint8_t*>(at) - reinterpret_cast<uintptr_t>(at) % page_bytes();
}
uint8_t* page_end(const uint8_t* at) { return page_start(at + page_bytes() - 1); }

bool holds(std::span<const uint8_t> bytes, const uint8_t* at) {
  return at >= bytes.data() && at < bytes.data() + bytes.size();
}

void make_writable(std::span<uint8_t> pages) {
  if (!pages.empty()) mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE);
}

// The pages of ours that the input shares with nothing else.
std::span<uint8_t> own_pages(std::span<uint8_t> input, const std::optional<isa::Allocation>& allocation) {
  if (!allocation || !Mapping::is_global(input.data())) return {};
  uint8_t *const begin = input.data(), *const end = begin + input.size(),
                 *const limit = allocation->begin + allocation->bytes;
  uint8_t* const first = begin == allocation->begin ? page_start(begin) : page_end(begin);
  uint8_t* const last = end == limit ? page_end(end) : page_start(end);
  return {first, std::max(first, last)};
}

}  // namespace

InputGuard::InputGuard(const isa::Launch& launch, const AllocationOf& allocation_of) : kernel_(launch.kernel) {
  earlier_findings_ = findings::count_of(isa::Rule::input_modified);
  for (const isa::Operands::Input& input : launch.operands->inputs) {
    const std::optional<isa::Allocation> allocation = allocation_of(input.bytes.data());
    const uint8_t *const begin = input.bytes.data(), *const end = begin + input.bytes.size();
    // Such a tensor may not be there to read.
    if (!allocation || end > allocation->begin + allocation->bytes) continue;
    Guarded& guarded = guarded_.emplace_back();
    guarded.input = &input;
    if (input.bytes.size() > kComparedBytes || kernel_.raw_global_stores) {
      const std::span<uint8_t> pages = own_pages(input.bytes, allocation);
      if (!pages.empty() && mprotect(pages.data(), pages.size(), PROT_READ) == 0) guarded.pages = pages;
    }
    const uint8_t* const head_end = guarded.pages.empty() ? end : std::min<const uint8_t*>(end, page_end(begin));
    guarded.ends[0].place = {begin, head_end};
    guarded.ends[1].place = {std::max<const uint8_t*>(head_end, page_start(end)), end};
    for (Copy& copy : guarded.ends) copy.values.assign(copy.place.begin(), copy.place.end());
  }
}

InputGuard::~InputGuard() {
  for (const Guarded& guarded : guarded_) make_writable(guarded.pages);
}

bool InputGuard::lets_through(const void* address, const std::function<Culprit()>& culprit) {
  const auto* const at = static_cast<const uint8_t*>(address);
  bool ours = false;
  for (Guarded& guarded : guarded_) {
    if (!holds(guarded.pages, at)) continue;
    ours = true;
    const bool inside = holds(guarded.input->bytes, at);
    if (const uint8_t* none = nullptr; inside && guarded.stored_at.compare_exchange_strong(none, at)) {
      guarded.culprit = culprit();
    }
    make_writable(inside ? guarded.pages : std::span(page_start(at), page_bytes()));
  }
  return ours;
}

void InputGuard::report() const {
  if (findings::count_of(isa::Rule::input_modified) != earlier_findings_) return;
  for (const Guarded& guarded : guarded_) {
    const uint8_t* at = guarded.stored_at;
    for (const auto& [place, values] : guarded.ends) {
      if (at != nullptr || place.empty() || std::memcmp(place.data(), values.data(), place.size()) == 0) continue;
      at = &*std::ranges::mismatch(place, values).in1;
    }
    if (at == nullptr) continue;
    const auto& [api, location, core] = guarded.culprit;
    findings::Finding finding = findings::modified_input(api, guarded.input->name, at - guarded.input->bytes.data());
    finding.location = location.file.empty() ? kernel_.site : location;
    finding.kernel = kernel_.name;
    finding.core = core;
    findings::add(std::move(finding));
  }
}

}  // namespace ascsim::machine
