#include <algorithm>
#include <random>

#include "reference/program.h"

namespace ascsim::reference {
namespace {

using isa::Pipe;

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  Program make() {
    program_.soc = one_of({"Ascend910B1", "Ascend910B1", "Ascend310B1", "Ascend950PR"});
    program_.type = one_of({isa::DType::f16, isa::DType::f32});
    program_.auto_sync = below(5) != 0;
    program_.uses_queues = below(3) != 0;
    program_.blocks = one_of({1U, 1U, 2U, 3U});
    program_.buffers = 1 + below(2);
    // Loads are postponed once a block has loaded 128 KiB in tiles of over 2 KiB, and output beyond 4 MiB is streamed.
    const uint32_t bytes = one_of({256U, 512U, 2048U, 2304U, 8192U, 16384U});
    program_.tile = bytes * 8 / isa::bits_of(program_.type);
    program_.passes = (bytes > 2048 ? (below(30) == 0 ? 4500U << 10 : 80U << 10) / bytes : 0) + 6 + below(12);
    make_loop();
    program_.damaged = below(3) != 0;
    for (uint32_t left = program_.damaged ? 1 + below(2) : 0; left > 0; --left) damage();
    return program_;
  }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  uint32_t per_block() const { return 8 * isa::kBlockBytes / isa::bits_of(program_.type); }

  static Step flag(Op op, Pipe from, Pipe to) { return {op, 0, static_cast<int>(from), static_cast<int>(to)}; }
  void add(const Step& step) { program_.loop.push_back(step); }
  // A wait may come first, and then parks its pipe.
  void order(Pipe from, Pipe to) {
    const bool wait_first = to != Pipe::scalar && below(6) == 0;
    add(flag(wait_first ? Op::wait_flag : Op::set_flag, from, to));
    add(flag(wait_first ? Op::set_flag : Op::wait_flag, from, to));
  }

  void make_loop() {
    const bool queues = program_.uses_queues;
    const uint32_t tile = program_.tile;
    if (!queues) {
      for (const auto& [from, to] : {std::pair{Pipe::vector, Pipe::mte2}, {Pipe::mte3, Pipe::vector}}) {
        program_.before.push_back(flag(Op::set_flag, from, to));
        add(flag(Op::wait_flag, from, to));
        program_.after.push_back(flag(Op::wait_flag, from, to));
      }
    }
    for (const int input : {kFirstInput, kSecondInput}) {
      if (queues) add({Op::allocate, input});
      add({one_of({Op::load, Op::load, Op::load, Op::load_padded, Op::load_rows}), input, input, 0, tile});
      if (queues) add({Op::enqueue, input});
    }
    if (queues) {
      program_.loop.insert(program_.loop.end(),
                           {{Op::dequeue, kFirstInput}, {Op::dequeue, kSecondInput}, {Op::allocate, kResult}});
    } else {
      order(Pipe::mte2, Pipe::vector);
    }

    defined_ = {kFirstInput, kSecondInput};
    for (uint32_t left = one_of({0U, 0U, 1U, 2U, 5U}); left > 0; --left) add_work();
    add_vector_step(one_of({Op::add, Op::multiply, Op::add_scalar, Op::absolute}), kResult);

    if (queues) {
      program_.loop.insert(
          program_.loop.end(),
          {{Op::enqueue, kResult}, {Op::release, kFirstInput}, {Op::release, kSecondInput}, {Op::dequeue, kResult}});
    } else {
      add(flag(Op::set_flag, Pipe::vector, Pipe::mte2));
      order(Pipe::vector, Pipe::mte3);
    }
    // An input's own array is as good a place for the result as any.
    const Op store = one_of({Op::store, Op::store, Op::store, Op::store_padded, Op::store_atomic});
    add({store, kResult, store == Op::store_atomic || below(6) == 0 ? kFirstInput : kResult, 0, tile});
    add(queues ? Step{Op::release, kResult} : flag(Op::set_flag, Pipe::mte3, Pipe::vector));
    if (below(12) == 0 && program_.soc == std::string("Ascend910B1")) add({Op::sync_all});
  }

  int any_defined() { return defined_[below(defined_.size())]; }

  void add_vector_step(Op op, int dst) {
    const bool reads_dst = op == Op::accumulate || op == Op::masked_max || op == Op::strided_add || op == Op::sum;
    if (reads_dst && std::ranges::count(defined_, dst) == 0) add_vector_step(Op::fill, dst);
    const bool apart = op >= Op::accumulate && op != Op::raw_add;
    const auto source = [&] { return apart ? static_cast<int>(below(2)) : any_defined(); };
    if (op == Op::raw_add) add({Op::vector_barrier});
    add({op, dst, source(), source(), program_.tile});
    if (op == Op::raw_add || !program_.auto_sync) add({Op::vector_barrier});
    defined_.push_back(dst);
  }

  void add_work() {
    const int spare = kResult + 1 + static_cast<int>(below(2));
    // In place, so that an input is both read and written before its next load.
    if (below(4) == 0) return add_vector_step(one_of({Op::add, Op::absolute, Op::fill}), kFirstInput);
    if (below(2) != 0) {
      const int first = static_cast<int>(Op::add), last = static_cast<int>(Op::raw_add);
      return add_vector_step(
          likes_raw_ && below(2) == 0 ? Op::raw_add : static_cast<Op>(first + below(last - first + 1)), spare);
    }
    const Op op = one_of({Op::read_elements, Op::write_elements, Op::write_elements, Op::update_elements,
                          Op::read_global, Op::write_global, Op::read_raw, Op::write_raw});
    const int32_t stride = one_of({1, 1, 1, -1, 3, 3});
    Step step = {op, op == Op::write_elements ? spare : any_defined(), kSecondInput, 0, one_of({1U, 2U, 5U, 20U})};
    if (op == Op::write_global) step.a = kExtra;
    step.stride = stride;
    step.local_offset = static_cast<int32_t>(below(4) + (stride < 0 ? step.count : 0));
    if (op == Op::write_elements && below(3) == 0 && program_.tile <= 256) {
      step = {op, spare, 0, 0, program_.tile};
      defined_.push_back(spare);
    }
    if (below(3) == 0) step.only_in = static_cast<int>(below(program_.passes));
    if (step.only_in >= 0 && step.count == program_.tile) step.only_in = -1;
    // Where the compiler orders the scalar unit, flags are optional.
    const bool by_hand = !program_.auto_sync || op >= Op::read_raw || below(4) == 0 ||
                         std::ranges::count(program_.loop, Op::raw_add, &Step::op) != 0;
    if (by_hand) below(2) == 0 ? order(Pipe::vector, Pipe::scalar) : add({Op::barrier});
    add(step);
    if (op == Op::write_global) add({Op::flush, 0, kExtra});
    if (by_hand) order(Pipe::scalar, Pipe::vector);
  }

  void damage() {
    std::vector<Step>& loop = program_.loop;
    const size_t at = below(loop.size());
    const int late_pass = static_cast<int>(program_.passes - 1 - below(4));
    const auto near = [&] {
      return one_of({-1, 1, 2, 0}) * static_cast<int32_t>(one_of({per_block(), program_.tile / 2, 1U}));
    };
    Step changed = loop[at];
    switch (below(10)) {
      case 0:
        return void(loop.erase(loop.begin() + at));
      case 1:
        return void(loop[at].not_in = late_pass);
      case 2:
        return std::swap(loop[at], loop[std::min(at + 1 + below(3), loop.size() - 1)]);
      case 3:
        changed.only_in = late_pass;
        return void(loop.insert(loop.begin() + below(loop.size()), changed));
      case 4:
        return void(program_.shares_tiles = true);
      case 5:
        changed.local_offset += near();
        break;
      case 6:
        changed.global_offset += near();
        break;
      case 7:
        changed.count = std::max(1, static_cast<int32_t>(changed.count) + near());
        break;
      default:
        if (changed.op >= Op::add && changed.op <= Op::raw_add) changed.a = static_cast<int>(below(kTensors));
        if (changed.op > Op::release && below(2) == 0) changed.dst = static_cast<int>(below(kTensors));
    }
    // Late, when the fast paths have settled in, or else from the start.
    if (below(2) == 0) return void(loop[at] = changed);
    changed.only_in = loop[at].not_in = late_pass;
    loop.insert(loop.begin() + at, changed);
  }

  std::mt19937_64 random_;
  const bool likes_raw_ = below(5) == 0;  // The compiler does not order raw pointers, so they meet the fast paths most.
  Program program_ = {};
  std::vector<int> defined_;  // The tensors that hold values at this point of the loop.
};

}  // namespace

Program random_program(uint64_t seed) { return Generator(seed).make(); }

}  // namespace ascsim::reference
