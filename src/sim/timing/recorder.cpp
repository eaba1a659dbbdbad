#include "sim/timing/recorder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "ascsim/base/float16.h"
#include "ascsim/isa/buffers.h"
#include "ascsim/isa/sync.h"
#include "sim/isa/visit.h"
#include "sim/timing/describe.h"

namespace ascsim::timing {
namespace {

using isa::Kind;
using isa::Pipe;
using isa::Record;

// The unit flag works like a pair of flags for each region of L0C.
constexpr uint32_t kRegionBytes = 16 << 10, kRegions = 16;
constexpr uint32_t kUnitTokens = isa::kTokens, kAllTokens = kUnitTokens + 2 * kRegions;
constexpr uint8_t kUnitFlagTurned = 3;
// The API of the record by which a TPipe says that it is a member of a class.
constexpr std::string_view kMemberPipe = "TPipe member";

// The latest accesses of one pipe that may still be under way.
class RecentAccesses {
 public:
  void add(const uint8_t* begin, uint64_t bytes, bool write) {
    ranges_[added_++ % kKept] = {begin, begin + bytes, write};
  }
  void clear() { added_ = 0; }
  bool empty() const { return added_ == 0; }
  bool conflict(const uint8_t* begin, uint64_t bytes, bool write) const {
    return std::any_of(ranges_, ranges_ + std::min(added_, kKept), [&](const Range& range) {
      return (write || range.write) && begin < range.end && range.begin < begin + bytes;
    });
  }

 private:
  struct Range {
    const uint8_t *begin, *end;
    bool write;
  };
  static constexpr uint64_t kKept = 16;

  Range ranges_[kKept];
  uint64_t added_ = 0;
};

// The scalar unit's cache of global memory. A 910B4 keeps 64 lines that lie 512 bytes apart, which takes 32 KiB; the
// number of ways is assumed.
class DataCacheLines {
 public:
  // Whether the line was there. It is now.
  bool touch(uint64_t place) {
    sets_.resize(kSets);
    const uint64_t line = place / kLineBytes + 1;
    // Allocations start in different sets.
    Set& set = sets_[(line + 37 * StableAddress::allocation(place)) % kSets];
    auto* const found = std::find(set.begin(), set.end() - 1, line);
    const bool held = *found == line;
    std::shift_right(set.begin(), found + 1, 1);
    set[0] = line;
    return held;
  }
  void clear() { sets_.clear(); }

 private:
  static constexpr uint64_t kSets = 128, kLineBytes = 64;
  using Set = std::array<uint64_t, 4>;  // The latest first.

  std::vector<Set> sets_;
};

bool runs_against_data(Pipe from, Pipe to) {
  return (to == Pipe::mte2 && from != Pipe::scalar) || (to == Pipe::vector && from == Pipe::mte3) ||
         (to == Pipe::mte1 && from == Pipe::cube);
}

class BlockRecorder final : public isa::BlockListener {
 public:
  BlockRecorder(const isa::CoreState& core, bool vectors_in_order, const isa::Kernel& kernel,
                const Allocations& allocations, StepTable& table, CoreTrace& trace, bool with_callers)
      : core_(core),
        orders_vectors_(vectors_in_order || isa::AutoSync(kernel, core).orders(Pipe::vector, Pipe::vector)),
        auto_sync_(kernel, core),
        fuses_(kernel.fuses),
        allocations_(allocations),
        table_(table),
        trace_(trace),
        block_(trace.blocks.emplace_back()) {
    trace.unit = core.unit;
    trace.sub_block = core.sub_block;
    block_.block = core.block;
    samples_callers_ = with_callers && is_first_block();
  }

  void executing(const Record& record) override {
    Step step = {};
    step.file = record.site.file;
    step.line = static_cast<uint32_t>(record.site.line);
    step.api = record.api;
    step.pipe = record.pipe;
    step.waits = step.sets = kNoToken;
    step.traits = record.internal ? Step::kInternal : 0;
    step.drains = std::exchange(owed_drains_, 0);
    ++seen_;
    // Inside a vector function the count includes its threads' instructions, which are not the scalar unit's.
    if (record.kind != Kind::function_access) {
      covered_instructions_ += record.kind == Kind::scalar_access ? kInstructionsPerAccess : kInstructionsPerRecord;
      step.scalar_work = take_scalar_work();
    }
    describe(record, step);
    if (record.kind != Kind::map && (record.pipe == Pipe::vector || step.drains != 0)) fusable_lanes_ = 0;
    for (int pipe = 0; step.drains >> pipe != 0; ++pipe) {
      if ((step.drains >> pipe & 1) != 0) unknown_to_scalar_[pipe].clear();
    }
    // A parked record arrives after some that were issued later.
    const uint32_t index = table_.index_of(step, trace_);
    if (ASCSIM_UNLIKELY(samples_callers_)) sample_callers(record, index);
    if (record.sequence == block_.steps.size() + 1) return block_.steps.push_back(index);
    if (record.sequence > block_.steps.size()) block_.steps.resize(record.sequence);
    block_.steps[record.sequence - 1] = index;
  }

  void hinted(const char* name) override {
    if (std::ranges::count(trace_.hints, name) == 0) trace_.hints.push_back(name);
  }

  void finished() override {
    Step step = {};
    step.scalar_work = take_scalar_work();
    if (step.scalar_work == 0) return;
    step.api = "scalar code";
    step.action = Action::call;
    step.waits = step.sets = kNoToken;
    block_.steps.push_back(table_.index_of(step, trace_));
  }

 private:
  // The cost of issuing a record already covers so many instructions of address arithmetic.
  static constexpr uint64_t kInstructionsPerRecord = 16, kInstructionsPerAccess = 4;

  bool is_first_block() const { return core_.block == 0 && core_.sub_block == 0; }

  [[gnu::noinline]] void sample_callers(const Record& record, uint32_t index) {
    constexpr uint64_t kSamplesOfStep = 12, kMostSamples = 4096;
    if (trace_.uses[index] > kSamplesOfStep || trace_.steps[index].action == Action::none) return;
    const std::vector<findings::Location> callers = findings::callers_of(record.site);
    trace_.callers.emplace(index, callers.empty() ? findings::Location() : callers[0]);
    samples_callers_ = trace_.callers.size() < kMostSamples;
  }

  uint16_t take_scalar_work() {
    if (core_.scalar_instructions <= covered_instructions_) return 0;
    const uint64_t uncovered = core_.scalar_instructions - covered_instructions_;
    covered_instructions_ += uncovered;
    return bfloat16_t(uncovered).bits;
  }

  void describe(const Record& record, Step& step) {
    switch (record.kind) {
      case Kind::set:
      case Kind::wait:
        return describe_flag(static_cast<const isa::Flag&>(record), step);
      case Kind::barrier:
        step.action = Action::barrier;
        if (record.pipe == Pipe::vector || record.pipe == Pipe::all) unfinished_vectors_.clear();
        if (record.pipe == Pipe::all) step.pipe = Pipe::scalar, step.drains = kAllPipes;
        return;
      case Kind::signal:
      case Kind::await:
        return describe_crossing(static_cast<const isa::Crossing&>(record), step);
      case Kind::buffer_event:
        return describe_buffer(static_cast<const isa::BufferEvent&>(record), step);
      case Kind::scalar_access:
        return describe_scalar(static_cast<const isa::ScalarAccess&>(record), step);
      case Kind::cache_op:
        step.action = Action::global_access;
        return cached_lines_.clear();
      case Kind::read_register:
        step.action = Action::local_access;
        step.drains |= bit_of(static_cast<const isa::ReadRegister&>(record).from);
        return;
      case Kind::scalar_work:
        if (record.api == kMemberPipe) {
          trace_.member_pipe = record.site;
        } else {
          step.action = Action::call;
        }
        return;
      case Kind::vector_function:
        return describe_function(static_cast<const isa::VectorFunction&>(record), step);
      case Kind::function_access:
      case Kind::copy:
      case Kind::fill:
      case Kind::nd_to_nz:
      case Kind::nz_to_nd:
      case Kind::load_2d:
      case Kind::load_3d:
      case Kind::load_bias:
      case Kind::mmad:
      case Kind::fixpipe:
      case Kind::map:
      case Kind::reduce:
      case Kind::permute:
      case Kind::sort:
        return describe_instruction(record, step);
    }
  }

  uint16_t token_of(uint32_t token) {
    if (tokens_[token] == 0) tokens_[token] = ++tokens_used_;
    trace_.tokens = std::max<uint32_t>(trace_.tokens, tokens_used_);
    return static_cast<uint16_t>(tokens_[token] - 1);
  }

  void describe_flag(const isa::Flag& flag, Step& step) {
    const bool of_queue = flag.token >= isa::kQueueTokens && flag.token < isa::kMutexTokens;
    step.action = of_queue ? Action::queue_flag : Action::flag;
    step.variety = static_cast<uint8_t>(flag.from);
    (flag.kind == Kind::set ? step.sets : step.waits) = token_of(flag.token);
    if (flag.kind == Kind::set) return;
    if (flag.to == Pipe::scalar) unknown_to_scalar_[static_cast<int>(flag.from)].clear();
    if (flag.internal) return;
    if (flag.token < isa::kQueueTokens && runs_against_data(flag.from, flag.to)) step.traits |= Step::kReturns;
    const uint32_t buffer = (flag.token - isa::kQueueTokens) / 2;
    if (of_queue && (flag.token - isa::kQueueTokens) % 2 == 1 && buffer < only_buffer_.size() && only_buffer_[buffer]) {
      step.traits |= Step::kOnlyBuffer;
    }
  }

  void describe_crossing(const isa::Crossing& crossing, Step& step) {
    step.action = crossing.kind == Kind::signal ? Action::signal : Action::await;
    step.count = crossing.channel.senders;
    step.outer = crossing.channel.receivers;
    if (crossing.pipe == Pipe::all) step.pipe = Pipe::scalar, step.drains = kAllPipes;
    std::vector<uint64_t>& arguments = block_.arguments[static_cast<int>(step.pipe)];
    arguments.push_back(crossing.channel.key);
    arguments.push_back(crossing.round);
  }

  void describe_buffer(const isa::BufferEvent& event, Step& step) {
    if (event.step != isa::BufferEvent::Step::created) return;
    if (is_first_block() && event.buffer.space == isa::Space::ub && trace_.buffers.size() < isa::kMaxBuffers) {
      const Buffer made = {step.file != nullptr ? step.file : "", step.line, event.buffer.offset(), event.buffer.room};
      if (std::ranges::count(trace_.buffers, made) == 0) trace_.buffers.push_back(made);
    }
    step.action = Action::create_buffer;
    const uint16_t buffer = event.buffer.buffer;
    if (buffer >= only_buffer_.size()) return;
    only_buffer_[buffer] = event.ordinal == 1;
    if (event.ordinal == 1) first_of_queue_ = buffer;
    if (event.ordinal == 2) only_buffer_[first_of_queue_] = false;
  }

  void describe_scalar(const isa::ScalarAccess& access, Step& step) {
    if (access.use == isa::ScalarUse::escape) return;
    step.action = Action::local_access;
    if (access.at.space == isa::Space::gm) {
      const bool held = !access.bypasses_cache && cached_lines_.touch(place_of(access.at.ptr));
      step.action = held ? Action::cached_access : Action::global_access;
    }
    // While a pipe is parked, the machine has already waited for what conflicts, and waiting for more could hang.
    if (seen_ != access.sequence) return;
    for (int index = 0; index < isa::kPipes; ++index) {
      const auto pipe = static_cast<Pipe>(index);
      // The compiler does not know where tensors lie. On a 910B4, a loop that reads one tensor's elements takes as long
      // as if it waited for its vector calls on others each time (calibration/measured.csv, div).
      const bool may_alias =
          pipe == Pipe::vector && access.at.space == isa::Space::ub && !unknown_to_scalar_[index].empty();
      if (auto_sync_.orders(pipe, Pipe::scalar, access.at.is_raw()) &&
          (may_alias ||
           unknown_to_scalar_[index].conflict(access.at.ptr, access.bytes, access.use != isa::ScalarUse::load))) {
        step.drains |= bit_of(pipe);
      }
    }
  }

  void describe_instruction(const Record& record, Step& step) {
    footprint_.clear();
    if (record.kind != Kind::mmad) isa::footprint(record, core_, footprint_);
    if (const isa::Access* global = describe_work(record, footprint_, step)) {
      block_.arguments[static_cast<int>(step.pipe)].push_back(place_of(global->first()));
    }
    if (record.kind == Kind::mmad) {
      const auto& mmad = static_cast<const isa::Mmad&>(record);
      return follow_unit_flag(mmad.dst, mmad.unit_flag, 0, step);
    }
    if (record.kind == Kind::fixpipe) {
      const auto& fixpipe = static_cast<const isa::Fixpipe&>(record);
      return follow_unit_flag(fixpipe.src, fixpipe.unit_flag, 1, step);
    }
    if (record.kind == Kind::map) follow_map(static_cast<const isa::Map&>(record), step);
    if (record.kind == Kind::reduce) follow_reduce(static_cast<const isa::Reduce&>(record), step);
    // The threads of a function do not wait for each other's accesses.
    if (record.pipe == Pipe::vector && orders_vectors_ && !step.is_global()) order_vector(step);
    if (!auto_sync_.orders(record.pipe, Pipe::scalar)) return;
    for (const isa::Access& access : footprint_) {
      unknown_to_scalar_[static_cast<int>(record.pipe)].add(access.first(), access.pattern.extent(),
                                                            isa::writes(access.use));
    }
  }

  // Each side waits for the other's last turn of the region, and may hand it back.
  void follow_unit_flag(const isa::Address& result, uint8_t unit_flag, uint32_t side, Step& step) {
    if (unit_flag == 0) return;
    const uint32_t pair = 2 * (result.offset() / kRegionBytes % kRegions);
    if (std::exchange(handed_over_[pair + 1 - side], false)) step.waits = token_of(kUnitTokens + pair + 1 - side);
    if (unit_flag == kUnitFlagTurned && !std::exchange(handed_over_[pair + side], true)) {
      step.sets = token_of(kUnitTokens + pair + side);
    }
  }

  void order_vector(Step& step) {
    for (const isa::Access& access : footprint_) {
      if (unfinished_vectors_.conflict(access.first(), access.pattern.extent(), isa::writes(access.use))) {
        step.traits |= Step::kDependent;
        unfinished_vectors_.clear();
      }
    }
    for (const isa::Access& access : footprint_) {
      unfinished_vectors_.add(access.first(), access.pattern.extent(), isa::writes(access.use));
    }
  }

  void follow_mask(const isa::Lanes& lanes, Step& step) {
    if (lanes.mask[0] != mask_.mask[0] || lanes.mask[1] != mask_.mask[1] || lanes.counted != mask_.counted) {
      step.traits |= Step::kNewMask;
    }
    mask_ = lanes;
  }

  void follow_map(const isa::Map& map, Step& step) {
    follow_mask(map.lanes, step);
    const uint64_t lanes = fuses_ && map.lanes.counted && map.instructions == 1 ? step.amount : 0;
    if (std::exchange(fusable_lanes_, lanes) == lanes && lanes != 0) step.traits |= Step::kFusable;
    if (!map.has_destination() || map.lanes.counted) return;
    const bool full = step.amount == uint64_t{step.count} * map.per_repeat;
    if (!full && step.count == 1 && map.dst().at.ptr == main_part_end_ && map.op == main_part_op_) {
      step.traits |= Step::kTail;
    }
    main_part_end_ = full ? map.dst().lane(step.count, 0) : nullptr;
    main_part_op_ = map.op;
  }

  void follow_reduce(const isa::Reduce& reduce, Step& step) {
    follow_mask(reduce.lanes, step);
    if (reduce.ends_on_scalar_unit() && seen_ == reduce.sequence) owed_drains_ = bit_of(Pipe::vector);
    const bool chained = reduce.src.at.ptr == reduced_to_ && reduce.span == reduced_span_ && step.amount == results_;
    chain_ = chained ? chain_ + 1 : 0;
    if (chain_ > 0) step.traits |= chain_ == 1 ? Step::kChained : Step::kChainedTwice;
    reduced_to_ = reduce.dst.ptr;
    reduced_span_ = reduce.span;
    results_ = isa::divide_up(step.amount, reduce.group());
  }

  uint64_t place_of(const uint8_t* address) const {
    auto found = allocations_.upper_bound(address);
    if (found == allocations_.begin()) return 0;
    const isa::Allocation& allocation = (--found)->second;
    const auto offset = static_cast<uint64_t>(address - allocation.begin);
    return offset < allocation.bytes ? StableAddress::of(allocation.number, offset) : 0;
  }

  const isa::CoreState& core_;
  const bool orders_vectors_;
  const isa::AutoSync auto_sync_;
  const bool fuses_;
  const Allocations& allocations_;
  StepTable& table_;
  CoreTrace& trace_;
  BlockTrace& block_;

  isa::Footprint footprint_;
  bool samples_callers_;
  uint64_t seen_ = 0;  // Records so far. It equals the sequence number while nothing is parked.
  std::array<uint16_t, kAllTokens> tokens_ = {};
  uint16_t tokens_used_ = 0;
  std::array<bool, 2 * size_t{kRegions}> handed_over_ = {};
  std::array<bool, isa::kMaxBuffers> only_buffer_ = {};
  uint16_t first_of_queue_ = 0;
  DataCacheLines cached_lines_;
  uint64_t covered_instructions_ = kInstructionsPerRecord;
  ByPipe<RecentAccesses> unknown_to_scalar_;
  RecentAccesses unfinished_vectors_;
  uint8_t owed_drains_ = 0;

  isa::Lanes mask_ = {{~uint64_t{0}, ~uint64_t{0}}, 0, false};
  uint64_t fusable_lanes_ = 0;
  const uint8_t* main_part_end_ = nullptr;
  isa::MapOp main_part_op_ = {};
  const uint8_t* reduced_to_ = nullptr;
  isa::Reduce::Span reduced_span_ = {};
  uint64_t results_ = 0;
  uint32_t chain_ = 0;
};

// Field by field, as `b` was just written: wider loads would wait for those stores to reach the cache.
[[gnu::always_inline]] inline bool same(const Step& a, const Step& b) {
  const auto differ = [&](auto... fields) { return (static_cast<uint64_t>(a.*fields ^ b.*fields) | ...) != 0; };
  return a.file == b.file && a.api == b.api && a.action == b.action &&
         !differ(&Step::amount, &Step::line, &Step::count, &Step::outer, &Step::waits, &Step::sets, &Step::traits,
                 &Step::variety, &Step::drains, &Step::scalar_work) &&
         a.pipe == b.pipe && std::memcmp(a.operands, b.operands, sizeof(a.operands)) == 0;
}

}  // namespace

uint32_t& StepTable::slot_of(const Step& step, const std::vector<Step>& steps) {
  const auto words = std::bit_cast<Step::Words>(step);
  uint64_t hash = 0;
  for (const uint64_t word : words) hash = std::rotl(hash, 23) + word * 0x9e3779b97f4a7c15;
  for (hash = hash * 0x9e3779b97f4a7c15 >> 32;; ++hash) {
    uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == 0 || same(steps[slot - 1], step)) return slot;
  }
}

uint32_t StepTable::look_up(const Step& step, CoreTrace& trace) {
  if (2 * trace.steps.size() >= slots_.size()) {
    slots_.assign(4 * slots_.size(), 0);
    for (uint32_t i = 0; i < trace.steps.size(); ++i) slot_of(trace.steps[i], trace.steps) = i + 1;
  }
  uint32_t& slot = slot_of(step, trace.steps);
  if (slot == 0) {
    trace.steps.push_back(step);
    trace.uses.push_back(0);
    successors_.push_back(0);
    slot = static_cast<uint32_t>(trace.steps.size());
  }
  return slot - 1;
}

uint32_t StepTable::index_of(const Step& step, CoreTrace& trace) {
  if (successors_.empty() || !same(trace.steps[successors_[previous_]], step)) {
    const uint32_t index = look_up(step, trace);
    successors_[previous_] = index;
  }
  previous_ = successors_[previous_];
  ++trace.uses[previous_];
  const char* const next = reinterpret_cast<const char*>(&trace.steps[successors_[previous_]]);
  __builtin_prefetch(next);
  __builtin_prefetch(next + sizeof(Step) - 1);
  return previous_;
}

std::unique_ptr<isa::BlockListener> record_block(const isa::CoreState& core, bool vectors_in_order,
                                                 const isa::Kernel& kernel, const Allocations& allocations,
                                                 StepTable& table, CoreTrace& trace, bool with_callers) {
  return std::make_unique<BlockRecorder>(core, vectors_in_order, kernel, allocations, table, trace, with_callers);
}

}  // namespace ascsim::timing
