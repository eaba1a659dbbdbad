#include "tools/test/origin.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <ranges>

#include "tools/test/elements.h"

namespace ascsim::test {
namespace {

using isa::DType;
using isa::MapOp;
using Instruction = History::Instruction;

constexpr size_t kMostSteps = 2000, kMostLines = 30, kMostOperands = 3;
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
  std::optional<size_t> writer;  // None for what was there before the launch.
  std::string name = {};         // Of an element of the operator's tensors.
  uint64_t among = 1;            // It stands for so many that were reduced.

  std::string text() const {
    const std::string own = writer || !name.empty() ? fmt::format("{:.6g}", number) : "a value that nothing wrote";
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
  Tracer(const History& history, const op::Prototype& prototype, const op::Call& call)
      : history_(history), prototype_(prototype), call_(call) {}

  std::vector<findings::Note> explain(const uint8_t* at, DType type) {
    for (follow(value_at(at, type, history_.instructions().size())); !pending_.empty() && steps_.size() < kMostSteps;) {
      const auto [index, value] = pending_.front();
      pending_.pop_front();
      if (!steps_.contains(index)) steps_.emplace(index, step_of(index, value));
    }
    std::vector<findings::Note> notes = folded_steps();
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
          if (offset >= tensor.bytes()) continue;
          return fmt::format("{}[{}]", op::tensor_name((*parameters)[i], j),
                             index_of(offset * tensor.elements() / tensor.bytes(), tensor.shape));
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
      follow(step.operands.emplace_back(source_of(flow, index, result)));
      step.moves = !flow.computed && step.operands.size() == 1;
    }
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
    using Line = std::tuple<std::string, int, std::string, std::string>;
    std::map<Line, size_t> places;
    std::vector<findings::Note> notes;
    std::vector<size_t> others;
    for (const auto& [index, step] : steps_ | std::views::reverse) {
      const Instruction& own = instruction(index);
      const findings::Location location = own.record.site;
      const std::string source = step.moves ? step.operands[0].name.substr(0, step.operands[0].name.find('[')) : "";
      const auto [place, is_new] =
          places.try_emplace({location.file, location.line, own.record.api, source}, notes.size());
      if (!is_new && place->second < notes.size()) ++others[place->second];
      if (!is_new || notes.size() == kMostLines) continue;
      notes.push_back({location, fmt::format("{} on {} {}", own.record.api, *own.core, text_of(own, step))});
      others.push_back(0);
    }
    for (size_t i = 0; i < notes.size(); ++i) {
      if (others[i] > 0) notes[i].message += fmt::format(" (the last of {} steps here)", others[i] + 1);
    }
    return notes;
  }

  // A difference of rounded values in which two thirds of the digits cancel, or a result too small for its type.
  bool loses_digits(const Instruction& own, const Step& step) const {
    const Value& result = step.result;
    if (own.record.kind != isa::Kind::map || !isa::is_float(result.type) || step.operands.empty()) return false;
    const auto is_zero = [](const Value& value) { return value.number == 0; };
    if (std::ranges::any_of(step.operands, is_zero)) return false;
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
      if (!imprecise && loses_digits(own, step)) imprecise = note("lose most of the digits");
    }
    return imprecise;
  }

  const History& history_;
  const op::Prototype& prototype_;
  const op::Call& call_;
  std::deque<std::pair<size_t, Value>> pending_;  // Instructions, and what they gave.
  std::map<size_t, Step> steps_;                  // By instruction.
};

}  // namespace

std::vector<findings::Note> origin_of(const History& history, const op::Prototype& prototype, const op::Call& call,
                                      const op::Tensor& output, uint64_t offset) {
  return Tracer(history, prototype, call).explain(static_cast<const uint8_t*>(output.data) + offset, type_of(output));
}

}  // namespace ascsim::test
