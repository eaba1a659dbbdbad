// Advice on uses of the API that have a faster equivalent.
#include <fmt/core.h>

#include "sim/timing/advice/experiment.h"

namespace ascsim::timing {
namespace {

bool is_vector(const Step& step, VectorClass type) {
  return step.action == Action::vector && step.variety == static_cast<uint8_t>(type);
}

// The costliest vector instruction, if every one has the trait.
const Step* if_all_vector_work(const Evidence& evidence, Step::Trait trait) {
  const auto lacks = [&](const Step& step) { return step.action == Action::vector && !step.has(trait); };
  if (select(evidence, lacks).uses != 0) return nullptr;
  return select(evidence, [&](const Step& step) { return step.has(trait) && !step.has(Step::kInternal); }).costliest;
}

}  // namespace

std::optional<Advice> member_pipe(const Evidence& evidence) {
  Step place = {};
  for (const CoreTrace& core : evidence.trace.cores) {
    if (core.member_pipe.file == nullptr) continue;
    place.file = core.member_pipe.file;
    place.line = static_cast<uint32_t>(core.member_pipe.line);
  }
  if (place.file == nullptr) return std::nullopt;
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& core) {
    priced.price.issue -= member_pipe_penalty(priced.step, core, evidence.machine);
  });
  return advice_at(evidence, "member-pipe", place, gain,
                   "a TPipe inside the class keeps the compiler from holding the other members in registers; create it "
                   "in the kernel function, and keep a pointer");
}

// The gain is what the accesses and the arithmetic between them take: vector calls would need a small part of it.
std::optional<Advice> scalar_loop(const Evidence& evidence) {
  constexpr uint64_t kLeastAccesses = 256;  // On one core.
  const auto is_users = [](const Step& step) { return step.is_scalar_access() && !step.has(Step::kInternal); };
  const Selection accesses = select(evidence, is_users);
  const Selection vectors = select(evidence, [](const Step& step) { return step.action == Action::vector; });
  // One access for each vector call fetches its scalar operand or its result.
  if (accesses.most_on_a_core < kLeastAccesses || accesses.uses < 4 * vectors.uses) return std::nullopt;
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& /*core*/) {
    if (is_users(priced.step)) priced.price.issue = 0;
  });
  return advice_at(evidence, "scalar-loop", *accesses.costliest, gain,
                   fmt::format("the scalar unit reads or writes {} elements one at a time; {}. The gain is the most "
                               "that this could give",
                               accesses.uses,
                               accesses.costliest->action == Action::local_access
                                   ? "a vector call such as Add, Select, Gather or ReduceSum takes a whole tile at once"
                                   : "bring a tile into the Unified Buffer with one DataCopy, and use vector calls"));
}

std::optional<Advice> needless_copy(const Evidence& evidence) {
  const Step* const copy = if_all_vector_work(evidence, Step::kCopies);
  if (copy == nullptr) return std::nullopt;
  // One queue also takes half the calls of two.
  const double gain = gain_of(evidence, [](PricedStep& priced, const CoreTrace& /*core*/) {
    if (priced.step.has(Step::kCopies)) remove_step(priced);
    if (priced.step.action == Action::queue_flag && priced.step.pipe == isa::Pipe::vector) priced.price = {};
  });
  return advice_at(evidence, "needless-copy", *copy, gain,
                   "the vector unit only copies within the Unified Buffer; a TQueBind<VECIN, VECOUT> sends the same "
                   "buffer in and out");
}

std::optional<Advice> main_and_tail(const Evidence& evidence) {
  const auto is_tail = [](const Step& step) { return step.has(Step::kTail) && !step.has(Step::kInternal); };
  const Step* const tail = select(evidence, is_tail).costliest;
  if (tail == nullptr) return std::nullopt;
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& core) {
    if (is_tail(priced.step)) return remove_step(priced);
    if (priced.step.action != Action::vector || priced.step.api != tail->api) return;
    priced.step.traits = (priced.step.traits & ~Step::kNewMask) | Step::kRagged;
    priced.price = price_of(priced.step, core, evidence.machine);
  });
  return advice_at(evidence, "main-and-tail", *tail, gain,
                   fmt::format("{} is issued once for the whole repeats and again, with another mask, for the rest; in "
                               "counter mode (SetMaskCount), or with a count, one call does both",
                               tail->api));
}

std::optional<Advice> add_after_matmul(const Evidence& evidence) {
  const auto is_plain_result = [](const Step& step) {
    return step.pipe == isa::Pipe::fix && step.action >= Action::local_move && !step.has(Step::kAtomic);
  };
  const Step* const add = if_all_vector_work(evidence, Step::kAdds);
  if (add == nullptr || select(evidence, is_plain_result).uses == 0) return std::nullopt;
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& core) {
    if (is_plain_result(priced.step)) priced.step.traits |= Step::kAtomic;
    if (core.unit == isa::Unit::vector && priced.step.action >= Action::vector) remove_step(priced);
  });
  return advice_at(evidence, "add-after-matmul", *add, gain,
                   "the vector cores only add a matrix to the product; pass enAtomic = 1 to IterateAll or GetTensorC, "
                   "and the product is added where that matrix lies");
}

std::optional<Advice> slow_reduction(const Evidence& evidence) {
  // The second of two reductions by repeat, or the third of three by block.
  const Step* const last = select(evidence, [](const Step& step) {
                             return !step.has(Step::kInternal) && step.has(Step::kWide) && step.count == 1 &&
                                    ((is_vector(step, VectorClass::reduce_repeat) && step.has(Step::kChained) &&
                                      step.amount <= isa::kBlocksPerRepeat) ||
                                     (is_vector(step, VectorClass::reduce_block) && step.has(Step::kChainedTwice)));
                           }).costliest;
  if (last == nullptr) return std::nullopt;
  const auto type = static_cast<VectorClass>(last->variety);
  const double gain = gain_of(evidence, [&](PricedStep& priced, const CoreTrace& core) {
    Step& step = priced.step;
    if (!is_vector(step, type) || step.has(Step::kInternal)) return;
    if (step.has(Step::kChainedTwice)) return remove_step(priced);
    step.variety =
        static_cast<uint8_t>(step.has(Step::kChained) ? VectorClass::reduce_repeat : VectorClass::reduce_block);
    priced.price = price_of(step, core, evidence.machine);
  });
  return advice_at(
      evidence, "slow-reduction", *last, gain,
      fmt::format(
          "this ends {}; one reduction by block (BlockReduceSum) and then one by repeat (WholeReduceSum) are faster",
          type == VectorClass::reduce_block ? "three reductions by block" : "two reductions by repeat"));
}

}  // namespace ascsim::timing
