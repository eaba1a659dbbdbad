#include "sim/check/block_checker.h"

#include "sim/check/api_scratch.h"
#include "sim/check/constraints.h"

namespace ascsim::check {

using isa::Access;
using isa::Kind;
using isa::Record;

BlockChecker::BlockChecker(LaunchState& launch, const isa::CoreState& core, uint32_t physical)
    : launch_(launch),
      core_(core),
      reporter_(launch.kernel, core),
      order_(reporter_),
      types_(reporter_, launch.soc),
      bounds_(reporter_, launch.soc, core, launch.global, launch.task),
      races_(order_, reporter_, launch.soc, {launch.kernel, core}),
      definedness_(reporter_, core),
      tiles_(races_, definedness_, core),
      other_cores_(launch, core, physical, order_, races_, reporter_),
      neighbours_(launch.shared_memories, core, physical, tiles_, reporter_) {}

void BlockChecker::executing(const Record& record) {
  if (other_cores_.is_polling()) other_cores_.finish_poll();
  switch (record.kind) {
    case Kind::set:
      return order_.set(static_cast<const isa::Flag&>(record));
    case Kind::wait:
      return order_.wait(static_cast<const isa::Flag&>(record));
    case Kind::barrier:
      if (record.site.file != nullptr) other_cores_.note_call(record.site);
      return order_.barrier(record.pipe);
    case Kind::signal:
      check_types(record);
      return other_cores_.signal(static_cast<const isa::Crossing&>(record));
    case Kind::await:
      other_cores_.await(static_cast<const isa::Crossing&>(record));
      return receive_from_other_cores();
    case Kind::buffer_event: {
      const auto& event = static_cast<const isa::BufferEvent&>(record);
      if (event.step == isa::BufferEvent::Step::allocated) return tiles_.forget(event.buffer);
      tiles_.dissolve_all();
      return bounds_.created(event);
    }
    case Kind::scalar_work:
      check_types(record);
      return check_scratch(record);
    case Kind::cache_op:
      return other_cores_.write_back_cache(static_cast<const isa::CacheOp&>(record));
    case Kind::read_register:
      return order_.order(static_cast<const isa::ReadRegister&>(record).from, Pipe::scalar);
    case Kind::scalar_access:
      return check_scalar(static_cast<const isa::ScalarAccess&>(record));
    case Kind::vector_function:
      if (!static_cast<const isa::VectorFunction&>(record).begins) return function_.end();
      tiles_.dissolve_all();
      return function_.begin();
    default:
      return check_memory(record);
  }
}

void BlockChecker::check_types(const Record& record) {
  if (!types_.are_known(record)) types_.look_up(record);
}

// To the other rules it is a write by the vector pipe, which the API orders after its own earlier ones.
void BlockChecker::check_scratch(const Record& call) {
  const uint64_t begin = uint64_t{launch_.soc.features.api_scratch_at_kib} << 10;
  if (!uses_scratch(call, launch_.soc) || !core_.has(isa::Unit::vector) || !bounds_.note_scratch_user(call.api, begin))
    return;
  Record write = call;
  write.pipe = Pipe::vector;
  const isa::Address at = {core_.memory[static_cast<int>(isa::Space::ub)] + begin, kScratchBytes, isa::kNoBuffer,
                           isa::Space::ub, 0};
  const Access access = {"its scratch space",         at,  isa::Use::scratch, isa::kBlockBytes, 0,
                         isa::Pattern(kScratchBytes), true};
  const Reach reach = Reach::of(access, kScratchBytes);
  tiles_.dissolve(at.ptr, kScratchBytes);
  races_.check(write, access, reach);
  races_.remember(write, Pipe::vector, isa::Space::ub, reach, order_.issue(Pipe::vector));
  definedness_.overwrite(call, begin, begin + kScratchBytes);
}

void BlockChecker::check_memory(const Record& record) {
  const bool is_in_function = record.kind == Kind::function_access;
  if (!is_in_function) check_types(record);
  check_scratch(record);
  footprint_.clear();
  isa::footprint(record, core_, footprint_);
  const size_t count = footprint_.end() - footprint_.begin();
  if (ASCSIM_UNLIKELY(places_.size() < count)) places_.resize(count);
  const Access* const accesses = footprint_.begin();
  Residence* const places = places_.data();

  // All accesses are checked before any is remembered, since an instruction does not race with itself.
  for (size_t i = 0; i < count; ++i) {
    places[i] = bounds_.check(record, accesses[i]);
    tiles_.dissolve(accesses[i].first(), places[i].extent);
    if (places[i].tracked) races_.check(record, accesses[i], Reach::of(accesses[i], places[i].extent));
  }
  if (!record.internal) {
    isa::visit(record, [&](const auto& instruction) { check_constraints(instruction, footprint_, launch_.soc); });
  }
  const Tick tick = order_.issue(record.pipe);
  for (size_t i = 0; i < count; ++i) {
    if (ASCSIM_LIKELY(places[i].tracked)) {
      const Reach reach = Reach::of(accesses[i], places[i].extent);
      races_.remember(record, record.pipe, accesses[i].base.space, reach, tick);
      if (places[i].region != nullptr) other_cores_.log(record, reach, *places[i].region, tick);
      if (neighbours_.watches(reach.begin, reach.extent()))
        neighbours_.check_own(record, accesses[i], tick, other_cores_.known_to(record.pipe));
    } else if (accesses[i].base.space != isa::Space::gm && isa::writes(accesses[i].use)) {
      launch_.order.deliver(accesses[i]);  // It lies in another core's memory.
      neighbours_.check_delivery(record, accesses[i], tick, other_cores_.known_to(record.pipe));
    }
  }
  // FunctionChecker has followed the Unified Buffer access by access.
  if (!is_in_function || accesses[0].base.space == isa::Space::gm) definedness_.execute(record, footprint_, places);
}

void BlockChecker::check_scalar(const isa::ScalarAccess& scalar) {
  if (scalar.at.space == isa::Space::ssbuf) return other_cores_.check_shared(scalar);
  const bool escapes = scalar.use == isa::ScalarUse::escape;
  tiles_.dissolve(scalar.at.ptr, escapes ? scalar.at.room : scalar.bytes);
  if (escapes && !launch_.kernel.announces_pointers) definedness_.escape(scalar.at);
  if (escapes) return;
  // A reference may be there to be written through, so what it holds counts as defined.
  if (scalar.use == isa::ScalarUse::reference) definedness_.assume_defined(scalar.at, scalar.bytes, launch_.global);
  check_memory(scalar);
}

void BlockChecker::receive_from_other_cores() {
  for (const auto& [begin, pattern, space] : launch_.order.take_deliveries(core_)) {
    tiles_.dissolve(begin, pattern.extent());
    definedness_.receive(space, begin, pattern);
  }
}

void BlockChecker::finished() {
  order_.finish();
  if (core_.counter_mode && core_.has(isa::Unit::vector)) {
    reporter_.error(Rule::unreset_state, core_.counter_mode_site, [] {
      return Message{"the mask is still in counter mode when the kernel ends, and the next kernel inherits it",
                     {{{}, "call SetMaskNorm() and ResetMask() after the last instruction that needs it"}}};
    });
  }
  if (core_.atomic != isa::AtomicOp::none) {
    reporter_.error(Rule::unreset_state, core_.atomic_site, [] {
      return Message{"copies are still atomic when the kernel ends, and the next kernel inherits that",
                     {{{}, "call SetAtomicNone() after the last copy that should accumulate"}}};
    });
  }
}

}  // namespace ascsim::check
