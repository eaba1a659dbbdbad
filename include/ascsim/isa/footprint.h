// What a record touches and how values move through it. For listeners; kernels do not include this.
#pragma once

#include <vector>

#include "ascsim/isa/core.h"

namespace ascsim::isa {

// `bytes` contiguous bytes, repeated by up to three nested loops, innermost first.
struct Pattern {
  struct Loop {
    uint64_t count, stride;  // The stride is in bytes.
  };
  uint64_t bytes = 0;
  uint32_t depth = 0;
  Loop loops[3];

  Pattern() = default;
  explicit Pattern(uint64_t run) : bytes(run) {}

  // Adds an outer loop. Contiguous runs and loops coalesce.
  Pattern& repeat(uint64_t count, uint64_t stride) {
    if (count == 0) {
      bytes = depth = 0;
    } else if (count == 1 || stride == 0 || bytes == 0) {
      return *this;
    } else if (depth == 0 && stride <= bytes) {
      bytes += (count - 1) * stride;
    } else if (depth > 0 && stride == loops[depth - 1].count * loops[depth - 1].stride) {
      loops[depth - 1].count *= count;
    } else {
      loops[depth++] = {count, stride};
    }
    return *this;
  }

  // From the first byte to the end of the last.
  uint64_t extent() const {
    uint64_t total = bytes;
    for (uint32_t i = 0; i < depth; ++i) total += (loops[i].count - 1) * loops[i].stride;
    return total;
  }

  // Calls visit(offset, bytes) for every run.
  template <typename Visit>
  void for_each_run(Visit&& visit) const {
    if (depth == 0) return visit(uint64_t{0}, bytes);
    const Loop once = {1, 0};
    const Loop middle = depth > 1 ? loops[1] : once, outer = depth > 2 ? loops[2] : once;
    for (uint64_t k = 0; k < outer.count; ++k) {
      for (uint64_t j = 0; j < middle.count; ++j) {
        const uint64_t start = k * outer.stride + j * middle.stride;
        for (uint64_t i = 0; i < loops[0].count; ++i) visit(start + i * loops[0].stride, bytes);
      }
    }
  }
};

enum class Use : uint8_t {
  read,
  index,  // A read whose values choose addresses or control flow, so they must be defined.
  write,
  atomic,   // A read and a write that does not race with other atomics.
  scratch,  // A write of values that mean nothing afterwards.
};
constexpr bool writes(Use use) { return use >= Use::write; }

struct Access {
  const char* operand;  // The vendor's name for it: "dst", "src0".
  Address base;         // As the user passed it.
  Use use;
  uint32_t alignment;  // Of `base`, in bytes.
  uint64_t start;      // Of the pattern, in bytes from `base`.
  Pattern pattern;
  // The hardware orders it against other such accesses: the unit flag, or accumulation into a large enough tile.
  bool interlocked = false;

  uint8_t* first() const { return base.ptr + start; }
};

// The exact bytes that a record reads and writes. An operand may take several accesses.
class Footprint {
 public:
  // Empty patterns are dropped, so the result is valid only to set `interlocked` on at once.
  Access& add(const char* operand, const Address& base, Use use, uint32_t alignment, const Pattern& pattern,
              uint64_t start = 0) {
    if (size_ == accesses_.size()) accesses_.resize(2 * size_ + 8);
    Access& access = accesses_[size_];
    access.operand = operand;
    access.base = base;
    access.use = use;
    access.alignment = alignment;
    access.start = start;
    access.pattern.bytes = pattern.bytes;
    access.pattern.depth = pattern.depth;
    for (uint32_t i = 0; i < pattern.depth; ++i) access.pattern.loops[i] = pattern.loops[i];
    access.interlocked = false;
    size_ += pattern.bytes != 0;
    return access;
  }
  void clear() { size_ = 0; }
  const Access* begin() const { return accesses_.data(); }
  const Access* end() const { return accesses_.data() + size_; }

 private:
  std::vector<Access> accesses_;
  size_t size_ = 0;
};

// `lanes` consecutive pieces of the destination, each of which depends on the matching piece of the source.
// A reduction is one lane with a wide source. Written bytes that no flow names depend on nothing.
struct Flow {
  const uint8_t* dst;
  const uint8_t* src;
  uint64_t lanes;
  uint32_t dst_bits, src_bits;  // Per lane.
  bool computed;                // Arithmetic, rather than a move.
};

class FlowSink {
 public:
  virtual void add(const Flow& flow) = 0;
  void move(const uint8_t* dst, const uint8_t* src, uint64_t bytes) { add({dst, src, bytes, 8, 8, false}); }
  // A record with very many flows asks first, and names only as many as make a difference.
  enum class Defined : uint8_t { all, some, none };
  virtual Defined defined(const uint8_t* /*src*/, uint64_t /*bytes*/) { return Defined::some; }
  // Whether a transposed element must flow from its own source, where any undefined one would do otherwise.
  virtual bool follows_values() const { return false; }

 protected:
  ~FlowSink() = default;
};

// Both are called just before the record executes, so they may read indices and masks from memory. A record's
// operands are not yet known to be in bounds when footprint() runs: it reads only what lies within `core.capacity`.
// flows() runs only if they are, and only if some input is undefined.
void footprint(const Record& record, const CoreState& core, Footprint& out);
void flows(const Record& record, const CoreState& core, FlowSink& out);

}  // namespace ascsim::isa
