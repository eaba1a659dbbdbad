#include "tools/test/origin.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <ranges>
#include <set>

#include "project/call/operands.h"
#include "tools/test/elements.h"

namespace ascsim::test {
namespace {

using isa::DType;
using isa::MapOp;
using Instruction = History::Instruction;

constexpr size_t kMostSteps = 2000, kMostLines = 30, kMostOperands = 3, kMostSources = 8;
constexpr uint64_t kMostSampled = 256;  // Of the elements that one result is reduced from.

double number_of(uint64_t bits, DType type) {
  if (type == DType::f64) return std::bit_cast<double>(bits);
  if (isa::is_float(type) && !isa::is_complex(type))
    return std::bit_cast<float>(
        static_cast<uint32_t>(type == DType::f32 ? bits : isa::convert(bits, DType::f32, type)));
  const uint32_t unused = 64 - isa::bits_of(type);
  const bool is_signed = type == DType::s8 || type == DType::s16 || type == DType::s32 || type == DType::s64;
  return is_signed ? static_cast<double>(static_cast<int64_t>(bits << unused) >> unused)
                   : static_cast<double>(bits << unused >> unused);
}

DType type_of(const op::Tensor& tensor) {
  if (tensor.dtype == ge::DT_BF16) return DType::bf16;
  const Scalars scalars(tensor);
  const int size = std::countr_zero(scalars.size());
  if (scalars.is_float()) return std::array{DType::u8, DType::f16, DType::f32, DType::f64}.at(size);
  return scalars.is_signed() ? std::array{DType::s8, DType::s16, DType::s32, DType::s64}.at(size)
                             : std::array{DType::u8, DType::u16, DType::u32, DType::u64}.at(size);
}

// An element at one moment.
struct Value {
  const uint8_t* at;
  DType type;
  double number;
  std::optional<size_t> writer;      // None for what was there before the launch.
  std::string name = {};             // Of an element of the operator's tensors.
  uint64_t among = 1;                // It stands for so many that were reduced.
  std::optional<uint32_t> bit = {};  // It is this bit of a mask's byte.

  std::string text() const {
    const std::string digits =
        fmt::format("{}{:.{}g}", bit ? "the mask's bit " : "", number, isa::is_float(type) ? 6 : 17);
    const std::string own = writer || !name.empty() ? digits : "a value that nothing wrote";
    const std::string named = name.empty() ? own : fmt::format("{} = {}", name, own);
    return among > 1 ? fmt::format("{} elements such as {}", among, named) : named;
  }
};

struct Step {
  Value result;
  std::vector<Value> operands = {};
  bool moves = false;
};

class Tracer {
 public:
  Tracer(const History& history, const op::Operator& op, const op::Call& call)
      : history_(history), prototype_(op.prototype()), coverage_(op.coverage()), call_(call) {}

  std::vector<findings::Note> explain(const uint8_t* at, DType type) {
    for (follow(value_at(at, type, history_.instructions().size())); !pending_.empty() && steps_.size() < kMostSteps;) {
      const auto [index, value] = pending_.front();
      pending_.pop_front();
      if (!steps_.contains(index)) steps_.emplace(index, step_of(index, value));
    }
    std::vector<findings::Note> notes = folded_steps();
    add_sources(notes);
    if (std::optional<findings::Note> suspect = first_suspect()) notes.push_back(std::move(*suspect));
    return notes;
  }

 private:
  const Instruction& instruction(size_t index) const { return history_.instructions()[index]; }

  std::string name_of(const uint8_t* at) const {
    for (const auto& [parameters, side] :
         {std::pair{&prototype_.inputs, &call_.inputs}, {&prototype_.outputs, &call_.outputs}}) {
      for (size_t i = 0; i < side->size(); ++i) {
        for (size_t j = 0; j < (*side)[i].size(); ++j) {
          const op::Tensor& tensor = (*side)[i][j];
          const uint64_t offset = reinterpret_cast<uintptr_t>(at) - reinterpret_cast<uintptr_t>(tensor.data);
          if (offset < tensor.bytes()) return op::element_name(op::tensor_name((*parameters)[i], j), tensor, offset);
        }
      }
    }
    return "";
  }

  Value value_at(const uint8_t* at, DType type, size_t before) const {
    const std::optional<History::Writer> writer = history_.writer_of(at, before);
    Value value = {at, type, 0, writer ? std::optional(writer->index) : std::nullopt, name_of(at)};
    const size_t size = isa::divide_up(isa::bits_of(type), 8);
    uint64_t bits = 0;
    if (writer) std::memcpy(&bits, writer->bytes.data(), std::min(size, writer->bytes.size()));
    if (!writer && !value.name.empty()) std::memcpy(&bits, at, size);
    value.number = number_of(bits, type);
    return value;
  }

  void follow(const Value& value) {
    if (value.writer) pending_.emplace_back(*value.writer, value);
  }

  // What a flow brings to the element. Of many, that is the largest, or one that is not finite.
  Value source_of(const isa::Flow& flow, size_t index, const Value& result) const {
    const uint64_t offset = result.at - flow.dst;
    if (!flow.computed && flow.dst_bits == flow.src_bits) return value_at(flow.src + offset, result.type, index);
    const isa::Record& record = instruction(index).record;
    DType type = record.source_type != DType::none ? record.source_type : record.type;
    if (flow.src_bits % isa::bits_of(type) != 0 || (flow.src_bits == isa::bits_of(record.type) && flow.lanes > 1))
      type = flow.src_bits == isa::bits_of(record.type) ? record.type : DType::u8;
    if (result.bit && instruction(index).op == MapOp::compare)
      return value_at(flow.src + *result.bit * flow.src_bits / 8, type, index);
    const uint8_t* const first = flow.src + offset * 8 / flow.dst_bits * flow.src_bits / 8;
    const uint64_t count = std::max(1U, flow.src_bits / isa::bits_of(type));
    Value chosen = value_at(first, type, index);
    for (uint64_t i = 1; i < count && std::isfinite(chosen.number); i += isa::divide_up(count, kMostSampled)) {
      Value other = value_at(first + i * isa::bits_of(type) / 8, type, index);
      if (!(std::abs(other.number) <= std::abs(chosen.number))) chosen = std::move(other);
    }
    chosen.among = count;
    return chosen;
  }

  Value mask_bit_of(const isa::Map& selection, size_t index, const Value& result) const {
    const uint64_t lane = (result.at - selection.dst().at.ptr) * 8 / selection.dst().bits;
    const uint64_t place = lane / selection.per_repeat * selection.bits_stride * 8 + lane % selection.per_repeat;
    Value value = value_at(selection.bits.ptr + place / 8, DType::u8, index);
    value.bit = place % 8;
    value.number = static_cast<int>(value.number) >> *value.bit & 1;
    return value;
  }

  // The first element of a's row and of b's column, and what their products are added to.
  std::vector<Value> factors_of(const isa::Mmad& product, size_t index, const Value& result) const {
    const uint64_t offset = result.at - product.dst.ptr, size = isa::bits_of(product.type) / 8;
    const uint64_t row = offset % product.dst_strip_stride() / product.dst_row_bytes();
    const uint64_t column =
        offset / product.dst_strip_stride() * isa::kStripColumns + offset % product.dst_row_bytes() / size;
    const uint64_t in_a = row / isa::kFractalRows * product.a_m_stride() + row % isa::kFractalRows * isa::kBlockBytes;
    std::vector<Value> factors = {value_at(product.a.ptr + in_a, product.source_type, index),
                                  value_at(product.b.ptr + column * isa::kBlockBytes, product.b_type, index)};
    for (Value& factor : factors) factor.among = product.k;
    if (product.start == isa::Mmad::Start::accumulate) factors.push_back(value_at(result.at, product.type, index));
    if (product.start == isa::Mmad::Start::bias)
      factors.push_back(value_at(product.bias.ptr + column * size, product.type, index));
    return factors;
  }

  Step step_of(size_t index, const Value& result) {
    const Instruction& own = instruction(index);
    if (own.loaded != nullptr) {
      follow(result);
      return {result};
    }
    Step step = {result};
    for (const isa::Flow& flow : own.flows) {
      if (static_cast<uint64_t>(result.at - flow.dst) >= isa::divide_up(flow.lanes * flow.dst_bits, 8)) continue;
      if (step.operands.size() == kMostOperands) break;
      step.operands.push_back(source_of(flow, index, result));
      step.moves = !flow.computed && step.operands.size() == 1 && !own.selection;
    }
    if (own.product) step.operands = factors_of(*own.product, index, result);
    if (own.selection) step.operands.push_back(mask_bit_of(*own.selection, index, result));
    for (const Value& operand : step.operands) follow(operand);
    const DType scalar_type = own.record.source_type != DType::none ? own.record.source_type : result.type;
    if (own.scalar) step.operands.push_back({nullptr, scalar_type, number_of(*own.scalar, scalar_type), index});
    // What happens in the scalar unit's registers is not seen, so its latest load stands for where a scalar came from.
    if ((own.scalar || own.record.kind == isa::Kind::scalar_access) && own.latest_load) {
      const Instruction& load = instruction(*own.latest_load);
      const DType by_size = load.loaded_bytes == 2 ? DType::f16 : load.loaded_bytes == 4 ? DType::f32 : DType::u8;
      const DType type = isa::bits_of(scalar_type) == 8 * load.loaded_bytes ? scalar_type : by_size;
      pending_.emplace_back(*own.latest_load, value_at(load.loaded, type, *own.latest_load));
    }
    return step;
  }

  std::string text_of(const Instruction& own, const Step& step) const {
    if (own.loaded != nullptr) return fmt::format("read {}, which a later scalar may come from", step.result.text());
    if (step.moves) {
      return fmt::format("moved {}{}", step.operands[0].text(),
                         step.result.name.empty() ? "" : " to " + step.result.name);
    }
    std::vector<std::string> operands(step.operands.size());
    std::ranges::transform(step.operands, operands.begin(), &Value::text);
    return fmt::format("made {}{}{}", step.result.text(), operands.empty() ? "" : " from ",
                       fmt::join(operands, " and "));
  }

  // The passes of a loop are shown by the last.
  std::vector<findings::Note> folded_steps() const {
    struct Folded {
      size_t index, steps;
    };
    std::map<std::tuple<findings::Location, findings::Location, std::string, std::string, bool>, size_t> places;
    std::vector<Folded> lines;
    for (const auto& [index, step] : steps_ | std::views::reverse) {
      const Instruction& own = instruction(index);
      const std::string source = step.moves ? step.operands[0].name.substr(0, step.operands[0].name.find('[')) : "";
      const findings::Location site = own.record.site;
      const auto [place, is_new] =
          places.try_emplace({site, own.caller, own.record.api, source, own.product != nullptr}, lines.size());
      if (is_new) lines.push_back({index, 0});
      ++lines[place->second].steps;
    }
    std::vector<findings::Note> notes;
    for (const auto& [index, steps] : lines | std::views::take(kMostLines)) {
      const Instruction& own = instruction(index);
      notes.push_back(
          {own.record.site, fmt::format("{} on {} {}", own.record.api, *own.core, text_of(own, steps_.at(index)))});
      if (steps > 1) notes.back().message += fmt::format(" (the last of {} steps here)", steps);
      if (own.caller.line != 0) notes.push_back({own.caller, "called from here"});
    }
    return notes;
  }

  // The nearest source of every line, then the next of every line, and so on.
  void add_sources(std::vector<findings::Note>& notes) const {
    std::set<findings::Location> named;
    std::vector<std::tuple<size_t, findings::Location, findings::Location>> sources;
    for (const findings::Note& note : notes) {
      const findings::Location call = {fs::weakly_canonical(note.location.file), note.location.line};
      if (!named.insert(call).second) continue;
      size_t distance = 0;
      for (const findings::Location& source : coverage_.sources_of(call))
        sources.emplace_back(distance++, source, call);
    }
    std::ranges::stable_sort(sources, {}, [](const auto& source) { return std::get<0>(source); });
    const size_t most = notes.size() + kMostSources;
    for (const auto& [distance, source, call] : sources) {
      if (notes.size() == most || !named.insert({fs::weakly_canonical(source.file), source.line}).second) continue;
      notes.push_back({{source.file, source.line},
                       fmt::format("this works out an argument or a condition of {}:{}",
                                   fs::path(call.file).filename().string(), call.line)});
    }
  }

  // A difference of rounded values in which two thirds of the digits cancel, a result too small for its type, or an
  // integer that a float cannot hold.
  bool loses_digits(const Instruction& own, const Step& step) const {
    const Value& result = step.result;
    if (own.record.kind != isa::Kind::map || !isa::is_float(result.type) || step.operands.empty()) return false;
    const auto is_zero = [](const Value& value) { return value.number == 0; };
    if (std::ranges::any_of(step.operands, is_zero)) return false;
    if (!isa::is_float(step.operands[0].type)) return own.op == MapOp::cast && result.number != step.operands[0].number;
    if (own.op == MapOp::mul || own.op == MapOp::div) return result.number == 0;
    if (own.op != MapOp::add && own.op != MapOp::sub) return false;
    const auto is_rounded = [&](const Value& value) {
      if (value.at == nullptr || !value.writer) return false;
      const MapOp op = instruction(*value.writer).op;
      return (op >= MapOp::add && op <= MapOp::div) || (op >= MapOp::mul_add_dst && op <= MapOp::rsqrt);
    };
    const int digits = result.type == DType::f16 ? 11 : result.type == DType::bf16 ? 8 : 24;
    return std::ranges::any_of(step.operands, is_rounded) &&
           std::abs(result.number) < std::ldexp(std::abs(step.operands[0].number), -2 * digits / 3);
  }

  std::optional<findings::Note> first_suspect() const {
    const auto is_known = [](const Value& value) {
      return std::isfinite(value.number) && (value.writer || !value.name.empty());
    };
    std::optional<findings::Note> imprecise;
    for (const auto& [index, step] : steps_) {
      const Instruction& own = instruction(index);
      const auto note = [&, &step = step](const char* what) -> findings::Note {
        return {own.record.site,
                fmt::format("{} was the first to {}: it {}", own.record.api, what, text_of(own, step))};
      };
      if (step.operands.empty() || !std::ranges::all_of(step.operands, is_known)) continue;
      if (!std::isfinite(step.result.number)) return note("make an infinity or a NaN from finite values");
      if (!imprecise && loses_digits(own, step))
        imprecise = note(own.op == MapOp::cast ? "round an integer" : "lose most of the digits");
    }
    return imprecise;
  }

  const History& history_;
  const op::Prototype& prototype_;
  const op::Coverage& coverage_;
  const op::Call& call_;
  std::deque<std::pair<size_t, Value>> pending_;  // Instructions, and what they gave.
  std::map<size_t, Step> steps_;                  // By instruction.
};

}  // namespace

std::vector<findings::Note> origin_of(const History& history, const op::Operator& op, const op::Call& call,
                                      const op::Tensor& output, uint64_t offset) {
  return Tracer(history, op, call).explain(static_cast<const uint8_t*>(output.data) + offset, type_of(output));
}

}  // namespace ascsim::test
