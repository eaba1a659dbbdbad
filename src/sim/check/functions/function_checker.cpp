#include "sim/check/functions/function_checker.h"

#include <bit>

#include "base/per_thread.h"

namespace ascsim::check {
namespace {

template <typename Tables>
std::vector<std::unique_ptr<Tables>>& idle() {
  static auto& tables = *new PerThread<std::vector<std::unique_ptr<Tables>>>;
  return tables.get();
}

template <typename Tables>
void borrow(std::unique_ptr<Tables>& tables, Reporter& reporter, const isa::CoreState& core) {
  if (idle<Tables>().empty()) idle<Tables>().push_back(std::make_unique<Tables>());
  tables = std::move(idle<Tables>().back());
  idle<Tables>().pop_back();
  tables->begin(reporter, core);
}

// Calls visit(begin, end) for each run of set bits.
template <typename Visit>
void for_each_run(uint64_t bits, uint64_t start, Visit&& visit) {
  for (; bits != 0; bits &= bits + (bits & -bits)) {
    const uint64_t begin = start + std::countr_zero(bits);
    visit(begin, begin + std::countr_one(bits >> std::countr_zero(bits)));
  }
}

}  // namespace

void FunctionChecker::begin() {
  shadow_ = &definedness_.unified_buffer();
  if (core_.function.kind == isa::FunctionState::Kind::threads) return borrow(races_, reporter_, core_);
  borrow(order_, reporter_, core_);
}

void FunctionChecker::end() {
  if (order_ != nullptr) idle<RegisterOrder>().push_back(std::move(order_));
  if (races_ == nullptr) return;
  races_->end();
  idle<ThreadRaces>().push_back(std::move(races_));
}

void FunctionChecker::report_undefined(const Touch& touch) {
  shadow_->for_each_undefined(
      offset_of(touch.at), offset_of(touch.at) + touch.bytes, [&](uint64_t begin, uint64_t, const Origin& origin) {
        reporter_.add(origin.rule(), Severity::error, touch.source.site, origin.site, [&] {
          Message message{fmt::format("{} reads a value at offset {} of the Unified Buffer, which {}", touch.source.api,
                                      begin, origin.api == nullptr ? "nothing has written" : "is undefined")};
          if (origin.api != nullptr) message.notes.push_back({origin.site, origin.describe()});
          message.notes.push_back(
              {{}, origin.api != nullptr ? origin.repair() : "write it first: shared memory does not start as zeros"});
          return message;
        });
      });
}

void FunctionChecker::register_loads(const Touch& touch, const void* to, uint32_t first, isa::reg::Taint& taint) {
  order_->load(touch, to, first, taint);
  const uint64_t offset = offset_of(touch.at);
  if (ASCSIM_LIKELY(shadow_->defined.all_set(offset, offset + touch.bytes))) return;
  if (to == nullptr) return report_undefined(touch);
  shadow_->defined.for_each_gap(offset, offset + touch.bytes, [&](uint64_t begin, uint64_t end) {
    const auto before = isa::reg::first_elements(first + begin - offset, 1),
               upto = isa::reg::first_elements(first + end - offset, 1);
    for (int i = 0; i < 4; ++i) taint.undefined.words[i] |= upto.words[i] & ~before.words[i];
  });
}

void FunctionChecker::register_stores(const Touch& touch, const void* from, const isa::reg::Bits& written,
                                      const isa::reg::Taint& taint) {
  order_->store(touch, from, written, taint);
  for (uint64_t word = 0; word < 4; ++word) {
    const uint64_t start = offset_of(touch.at) + 64 * word;
    for_each_run(written.words[word], start,
                 [&](uint64_t begin, uint64_t end) { shadow_->defined.assign<true>(begin, end); });
    for_each_run(written.words[word] & taint.undefined.words[word], start, [&](uint64_t begin, uint64_t end) {
      shadow_->taint(begin, end, {touch.source.site, touch.source.api, false, isa::Space::ub});
    });
  }
}

void FunctionChecker::thread_touches(const Touch& touch, isa::Space space, Manner manner, uint32_t thread) {
  races_->touch(touch, space, manner, thread);
  if (space != isa::Space::ub) return;
  const uint64_t offset = offset_of(touch.at);
  if (manner == Manner::store || manner == Manner::coherent_store)
    return shadow_->defined.assign<true>(offset, offset + touch.bytes);
  if (ASCSIM_UNLIKELY(!shadow_->defined.all_set(offset, offset + touch.bytes))) report_undefined(touch);
}

uint32_t FunctionChecker::harmless_part(const isa::ThreadWalk& walk) {
  isa::ThreadWalk defined = walk;
  if (walk.space == isa::Space::ub && !walk.stores &&
      !shadow_->defined.all_set(offset_of(walk.first), offset_of(walk.end()))) {
    defined.count = walk.for_each([&](const uint8_t* at, uint32_t /*thread*/) {
      return shadow_->defined.all_set(offset_of(at), offset_of(at) + walk.bytes);
    });
  }
  return defined.count == 0 ? 0 : races_->harmless_part(defined);
}

void FunctionChecker::threads_walked(const isa::ThreadWalk& walk) {
  races_->walked(walk);
  if (walk.space != isa::Space::ub || !walk.stores) return;
  if (walk.stride == walk.bytes && walk.count % walk.per_thread == 0) {
    for (uint64_t row = 0, begin = offset_of(walk.first); row < walk.per_thread; ++row, begin += walk.step)
      shadow_->defined.assign<true>(begin, begin + uint64_t{walk.count} / walk.per_thread * walk.bytes);
    return;
  }
  walk.for_each([&](const uint8_t* at, uint32_t /*thread*/) {
    shadow_->defined.assign<true>(offset_of(at), offset_of(at) + walk.bytes);
    return true;
  });
}

}  // namespace ascsim::check
