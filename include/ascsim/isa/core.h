// The registers of the running core that the APIs read and write inline.
#pragma once

#include "ascsim/isa/window.h"
#include "ascsim_features.h"

namespace ascsim::isa {

enum class AtomicOp : uint8_t { none, add, max, min };

// How Div, Exp, Ln, Reciprocal, Rsqrt and Sqrt are computed.
enum class Algorithm : uint8_t {
  precise,
  estimates,     // Reciprocal and Rsqrt have 9 significant bits.
  flushing,      // Subnormal inputs and results are zero.
  fast_inverse,  // Precise up to 2^126. Above that Sqrt gives 0, and Rsqrt infinity.
};

// What instructions do at the limits of a type. The chip and the launch decide how a block starts.
struct Overflow {
  bool floats_saturate;    // A 16-bit float result is never infinite, and NaN becomes 0.
  bool integers_saturate;  // In sums, differences and products.
  bool casts_wrap;         // A cast to an integer keeps the low bits.
  Algorithm algorithm = Algorithm::precise;
  bool nan_survives = false;  // Saturation leaves the NaN of an 8-bit float.
  bool casts_choose = false;  // A Cast of registers saturates as its own trait says.
};

struct Extent {
  uint32_t x, y, z;

  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
};

// Where a SIMT thread stands in its program: the calls and the passes of loops that led there, outermost first. Of two
// threads, the one with the lesser steps is behind.
struct ThreadPlace {
  static constexpr uint32_t kMostSteps = 31;
  uint32_t depth, steps[kMostSteps];
};

// Cycles of a vector function's register instructions, each counted as if it ran alone.
struct RegisterWork {
  uint64_t loads, stores;
  uint64_t paired, single;  // Computations of which two can issue together, and the others.
  uint64_t barriers;
};

// The vector function that a core is in (isa/vector_function.h).
struct FunctionState {
  enum class Kind : uint8_t { none, registers, threads };
  Kind kind;
  RegisterWork work;
  Extent thread, threads, block, blocks;  // threadIdx, blockDim, blockIdx and gridDim.
  uint32_t row_end;                       // Up to this threadIdx.x, the next thread needs no scheduling.
  ThreadPlace* place;
  ThreadWindow* windows;
};

struct CoreState {
  // That the kernel's own code has executed in this block. The compiler adds to it, and expects it first.
  uint64_t scalar_instructions = 0;
  uint8_t* memory[kSpaces];
  uint32_t capacity[kSpaces];  // Bytes.
  uint32_t arch;               // __NPU_ARCH__, for messages and tables. Behaviour goes by `features`.
  const Features* features;
  Unit unit;
  uint32_t block, blocks;          // block_idx and block_num: the group, in a mixed kernel.
  uint32_t sub_block, sub_blocks;  // Within the group, among cores of this unit.
  uint32_t block_cores;            // In the group, of both units.
  uint8_t* system_workspace;
  void* pipe;                  // The live TPipe.
  Window* pointer_windows[2];  // For loads and stores through raw pointers, on Path::abridged.
  Window* tensor_windows;      // On that path too, like the next.
  GlobalWindows* global_windows;

  uint64_t mask[2];  // Low word first. In counter mode, mask[0] is the count.
  bool counter_mode;
  AtomicOp atomic;
  DType atomic_type;
  Overflow overflow = {};
  mutable bool next_read_polls = false;  // The kernel repeats the coming read until what it reads lets it go on.
  uint64_t pad_value;
  bool pad_value_set;
  bool copies_loop;  // SetLoopModePara repeats the copies between global memory and the Unified Buffer.
  Site counter_mode_site = Site::unknown(), atomic_site = Site::unknown();  // Where each was turned on.
  FunctionState function = {};

  bool has(Unit wanted) const { return (static_cast<uint8_t>(unit) & static_cast<uint8_t>(wanted)) != 0; }
};

// Fibers never change threads, so thread-local storage holds the running core. Null on the host.
extern __thread CoreState* running_core __attribute__((tls_model("initial-exec")));

// How much of the machinery the running core's next instruction needs. Each path is quicker than the one after it, and
// gives the same results and findings. The machine chooses (Core::choose_path), and every entry point tests it once.
enum class Path : uint8_t {
  direct,      // As unrecorded, and the Unified Buffer is up to date: GetValue and SetValue are plain accesses.
  unrecorded,  // Nothing listens and no pipe is parked, so instructions need no record.
  abridged,    // As in_order, and the only listener has Shortcuts, which stand for the commonest records.
  in_order,    // No pipe is parked, so listeners hear of each record as it is issued.
  full,        // A record may have to wait, or the launch is being stopped.
  reference,   // As full, with every other fast path off too.
};
extern __thread Path running_path __attribute__((tls_model("initial-exec")));

// Whether the kernel's own code must tell the machine of its scalar accesses and barriers.
__attribute__((always_inline)) inline bool must_announce() { return ASCSIM_UNLIKELY(running_path != Path::direct); }

inline CoreState& core() { return *running_core; }

// Whether an access to the Unified Buffer need not be announced. `find` gives the window that could hold it.
template <typename Find>
__attribute__((always_inline)) inline bool is_in_window(KeptWindow& kept, const uint8_t* at, uint64_t bytes,
                                                        uint16_t buffer, bool store, int line, Find find) {
  if (ASCSIM_UNLIKELY(reinterpret_cast<uintptr_t>(at) - kept.begin >= kept.length || kept.buffer != buffer)) {
    if (running_path != Path::abridged) return false;
    Window& window = *find();
    if (!window.holds(at, bytes, buffer)) return false;
    kept = {window.end - window.begin - bytes + 1, reinterpret_cast<uintptr_t>(window.begin), &window, buffer};
  }
  return !store || static_cast<Window*>(kept.state)->note_store(at, bytes, line);
}

// For an element of a tensor, which the library tests again. So that small functions stay small, the compiler inlines
// this only late, and only where a window can be kept. Elsewhere it takes the answer to be no.
__attribute__((noinline, leaf)) inline bool is_in_tensor_window(KeptWindow& kept, const uint8_t* at, uint64_t bytes,
                                                                uint16_t buffer, bool store, int line) noexcept {
  return is_in_window(kept, at, bytes, buffer, store, line,
                      [=] { return &core().tensor_windows[Window::index_of(store, buffer)]; });
}

// Which element of this size starts at the offset, or a huge number if none does. A rotation does both in one step.
__attribute__((always_inline)) inline uint64_t element_at(uint64_t offset, uint64_t bytes) {
  if ((bytes & (bytes - 1)) != 0) return offset % bytes == 0 ? offset / bytes : ~uint64_t{0};
  const int shift = __builtin_ctzll(bytes | uint64_t{1} << 63);
  return offset >> shift | offset << (-shift & 63);
}

// As is_in_window(), for global memory.
__attribute__((always_inline)) inline bool is_in_global_window(KeptWindow& kept, uintptr_t at, uint64_t bytes,
                                                               bool store, int line) {
  if (!__builtin_constant_p(line + bytes + store)) kept.length = 0;
  if (store) {
    if (ASCSIM_UNLIKELY(kept.length == 0)) {
      if (running_path != Path::abridged) return false;
      kept = {1, 0, &core().global_windows->stores[static_cast<uint32_t>(line) % GlobalWindows::kLines], 0};
    }
    return static_cast<GlobalWindows::Stores*>(kept.state)->admit(at, bytes, line);
  }
  uint64_t element = element_at(at - kept.begin, bytes);
  if (ASCSIM_UNLIKELY(element >= kept.length)) {
    const auto* const window =
        running_path == Path::abridged ? core().global_windows->for_load(at, bytes, line) : nullptr;
    if (window == nullptr) return false;
    kept = {window->bytes / bytes, window->begin, window->marks, 0};
    element = element_at(at - kept.begin, bytes);
    if (element >= kept.length) return false;
  }
  static_cast<uint64_t*>(kept.state)[element / 64] |= uint64_t{1} << element % 64;
  return true;
}

inline const Features& features() { return *core().features; }

// A raw pointer as an operand. Into a local memory it may be a host pointer or a device offset.
template <typename Pointer>
Address raw_address(Space space, Pointer pointer) {
  const auto bits = reinterpret_cast<uintptr_t>(pointer);
  uint8_t* const ptr = space == Space::gm || bits >> 32 != 0 ? reinterpret_cast<uint8_t*>(bits)
                                                             : core().memory[static_cast<int>(space)] + bits;
  return {ptr, kUnknownRoom, kRawPointer, space, 0};
}

// Zero-filled storage that lasts for one block on one core. `key` is any address that is unique to its user.
void* block_local(const void* key, size_t bytes);

// Further registers of a family: a plain struct, whose all-zero state is the state at the start of a block.
template <typename Registers>
Registers& registers() {
  return *static_cast<Registers*>(block_local(&Registers::kKey, sizeof(Registers)));
}

// While one lives, instructions are attributed to the user's call of a composite API, whose types are checked
// in place of theirs. The outermost scope wins.
class ApiScope {
 public:
  ApiScope(const char* api, Site site, DType type = DType::none, DType source_type = DType::none);
  ~ApiScope();
  ApiScope(const ApiScope&) = delete;
  ApiScope& operator=(const ApiScope&) = delete;
};

}  // namespace ascsim::isa
