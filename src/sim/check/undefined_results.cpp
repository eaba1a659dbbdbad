#include "sim/check/undefined_results.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/isa/poison.h"

namespace ascsim::check {

using findings::Severity;

constexpr uint64_t kOversized = 128;  // More than any chip has cores.

UndefinedResults::UndefinedResults(const Region& region, std::span<const uint8_t> bytes, uint32_t poison_unit)
    : region_(region), bytes_(bytes), start_(bytes.data() - region.begin) {
  if (region.all_defined) return;
  bool raw_stores = false;
  region.shadow.for_each_undefined(start_, start_ + bytes.size(),
                                   [&](uint64_t begin, uint64_t end, const Origin& origin) {
                                     if (origin.api != nullptr) return add(origin, begin - start_, end - start_);
                                     if (region.is_poisoned(begin, end))
                                       return add_unwritten({region.begin + begin, region.begin + end}, poison_unit);
                                     raw_stores = raw_stores || region.holds_unseen_stores(begin, end);
                                     may_be_stored_zeros_ = region.exposed_to_raw_stores;
                                     add(origin, begin - start_, end - start_);
                                   });
  if (raw_stores) std::erase_if(damages_, [](const Damage& damage) { return damage.origin.api == nullptr; });
}

// Poison shows which bytes a raw pointer has reached.
void UndefinedResults::add_unwritten(std::span<const uint8_t> stretch, uint32_t poison_unit) {
  const bool untouched = !region_.exposed_to_raw_stores && isa::is_poison(stretch);
  while (!stretch.empty()) {
    const std::span<const uint8_t> found = untouched ? stretch : isa::find_poison(stretch, poison_unit);
    if (found.empty()) return;
    const uint64_t begin = found.data() - bytes_.data();
    add({}, begin, begin + found.size());
    stretch = stretch.subspan(found.data() + found.size() - stretch.data());
  }
}

void UndefinedResults::add(const Origin& origin, uint64_t begin, uint64_t end) {
  auto damage = std::ranges::find(damages_, origin, &Damage::origin);
  if (damage == damages_.end()) damage = damages_.insert(damage, {origin, begin, end});
  damage->bytes += end - begin;
  // The rest of a partly used block: what a copy of whole blocks leaves behind in a buffer sized for it.
  damage->only_padding &= (start_ + end) % isa::kBlockBytes == 0 && end - begin < isa::kBlockBytes;
}

bool UndefinedResults::has_unwritten_bytes() const {
  return std::ranges::any_of(damages_, [](const Damage& damage) { return damage.origin.api == nullptr; });
}

findings::Finding UndefinedResults::describe(const Damage& damage, const std::string& whole, uint64_t first,
                                             const LastLaunch& launch) const {
  const std::string extent = fmt::format("{} of {} (first at offset {}, {} in a row)", damage.bytes, whole,
                                         first + damage.begin, damage.end - damage.begin);
  const Origin& origin = damage.origin;
  findings::Finding finding{origin.rule(), Severity::error, origin.site, {}, {}, launch.kernel, {}};
  if (origin.api != nullptr) {
    finding.message = fmt::format("{}, and they reach {}", origin.describe(), extent);
    finding.notes = {{{}, origin.repair()}};
    return finding;
  }
  finding.rule = isa::Rule::unwritten_output;
  finding.message = "no kernel wrote " + extent;
  finding.location = region_.last_store.file != nullptr ? region_.last_store : launch.last_call;
  if (may_be_stored_zeros_) {
    finding.severity = Severity::warning;
    finding.notes = {{{}, "a kernel has raw pointers, and may have stored zeros there unseen"}};
  } else if (region_.last_store.file == nullptr) {
    finding.notes = {{{}, "this is the last call that the kernel made, and none of its stores reached that memory"}};
  } else if (damage.begin > 0 && damage.end == bytes_.size()) {
    finding.notes = {{{}, "the tail is missing: check what remains when the length is divided among cores and tiles"}};
  }
  return finding;
}

void UndefinedResults::report_in_copy(isa::Site site, const LastLaunch& launch) const {
  if (damages_.empty()) return;
  const findings::Location copy = site.file != nullptr ? findings::Location(site) : findings::calling_user_line();
  for (const Damage& damage : damages_) {
    findings::Finding finding =
        describe(damage, fmt::format("the {} bytes copied back", bytes_.size()), start_, launch);
    const bool wholly = damage.bytes == bytes_.size();
    // A few results at the start of a buffer that was sized for something else. A missing tile or core leaves more.
    const bool oversized = damage.end == bytes_.size() && damage.begin <= bytes_.size() / kOversized && !region_.raced;
    const bool tolerated =
        damage.origin.api != nullptr ? damage.only_padding : !wholly && (damage.only_padding || oversized);
    if (tolerated) finding.severity = Severity::warning;
    if (finding.location.file.empty()) {
      finding.location = copy;
    } else {
      finding.notes.insert(finding.notes.begin(), {copy, "the host reads them here"});
    }
    findings::add(std::move(finding));
  }
}

void UndefinedResults::report_in_output(const isa::Operands::Output& output, const LastLaunch& launch) const {
  for (const Damage& damage : damages_) {
    findings::Finding finding = describe(damage, fmt::format("its {} bytes", bytes_.size()), 0, launch);
    finding.message = fmt::format("in the output {}, {}", output.name, finding.message);
    finding.notes.push_back({{},
                             fmt::format("the first of them are {} to {}", output.element_at(damage.begin),
                                         output.element_at(damage.end - 1))});
    findings::add(std::move(finding));
  }
}

}  // namespace ascsim::check
