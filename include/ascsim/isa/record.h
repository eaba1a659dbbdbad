// The vocabulary of every instruction record. C++17: kernels include it.
#pragma once

#include <cstddef>
#include <cstdint>

#define ASCSIM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ASCSIM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

namespace ascsim::isa {

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kRepeatBytes = 256;
inline constexpr uint32_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

constexpr uint64_t divide_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }

// `ssbuf` is shared by the scalar units of a block. The last two hold the scales of an MX product, at a sixteenth of
// their operand's address. No tensor lies in them.
enum class Space : uint8_t { gm, ub, l1, l0a, l0b, l0c, bias, fixbuf, ssbuf, l0a_scales, l0b_scales };
inline constexpr int kSpaces = 11;

enum class Pipe : uint8_t { scalar, vector, cube, mte1, mte2, mte3, fix, all };
inline constexpr int kPipes = 7;  // `all` is no pipe.

// The halves of a core, as bits. A coupled core has both.
enum class Unit : uint8_t { cube = 1, vector = 2, both = 3 };

// clang-format off
enum class DType : uint8_t {
  none, boolean, s4, s8, u8, s16, u16, s32, u32, s64, u64, f16, bf16, f32, f64,
  e5m2, e4m3, e2m1, e1m2, e8m0, hif8,  // The small floats, by their bits of exponent and of fraction; and HiFloat8.
  c32, c64,                            // Complex numbers of two halves, and of two floats.
};
// clang-format on
inline constexpr int kTypes = static_cast<int>(DType::c64) + 1;

inline constexpr uint8_t kTypeBits[kTypes] = {8,  8,  4,  8, 8, 16, 16, 32, 32, 64, 64, 16,
                                              16, 32, 64, 8, 8, 4,  4,  8,  8,  32, 64};
constexpr uint32_t bits_of(DType type) { return kTypeBits[static_cast<int>(type)]; }
constexpr bool is_float(DType type) { return type >= DType::f16; }
constexpr bool is_small_float(DType type) { return type >= DType::e5m2 && type <= DType::hif8; }
constexpr bool is_complex(DType type) { return type >= DType::c32; }

// As users spell them: "Unified Buffer", "MTE2", "half".
const char* name_of(Space space);
const char* name_of(Pipe pipe);
const char* name_of(DType type);

// A line of the user's source. Every API ends in the parameter `Site site = Site::here()`.
class Site {
 public:
  static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return Site(file, line, 0);
  }
  static constexpr Site unknown() { return Site(nullptr, 0, 0); }

  const char* file;
  int line;

 private:
  // Private, so that no braced argument of a user's call converts to a Site.
  constexpr Site(const char* in_file, int at_line, int /*tag*/) : file(in_file), line(at_line) {}
};

inline constexpr uint16_t kNoBuffer = 0xfffe;    // A tensor at an explicit address, or in global memory.
inline constexpr uint16_t kRawPointer = 0xffff;  // No tensor: automatic synchronisation does not apply.
inline constexpr uint32_t kUnknownRoom = 0xffffffff;

// Where an operand starts. Local memories are mapped at multiples of 4 GiB, so the low half of `ptr` is the offset.
struct Address {
  uint8_t* ptr;
  uint32_t room;    // Bytes up to the tensor's declared end.
  uint16_t buffer;  // The core's buffer that the tensor came from.
  Space space;
  uint8_t position;  // The TPosition; the machine ignores it.

  bool is_raw() const { return buffer == kRawPointer; }
  uint32_t offset() const { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(ptr)); }
  Address operator+(uint64_t bytes) const {
    const uint32_t left = room == kUnknownRoom ? room : bytes < room ? room - static_cast<uint32_t>(bytes) : 0;
    return {ptr + bytes, left, buffer, space, position};
  }
};

// Each kind has one plain struct that derives from Record.
enum class Kind : uint8_t {
  // Movement
  copy,
  fill,
  nd_to_nz,
  nz_to_nd,
  load_2d,
  load_3d,
  load_bias,
  fixpipe,
  // Vector
  map,
  reduce,
  permute,
  sort,
  vector_function,
  function_access,
  // Cube
  mmad,
  // Scalar
  scalar_access,
  cache_op,
  read_register,
  // Synchronisation
  set,
  wait,
  barrier,
  signal,
  await,
  // Annotation
  buffer_event,
  scalar_work,
};

// A record holds everything that its execution needs, modes included: a parked pipe executes a copy of it later.
struct Record {
  Kind kind;
  Pipe pipe;
  Unit unit;                 // A core without this unit skips the instruction, as the chip's APIs do.
  DType type = DType::none;  // Of the destination.
  DType source_type = DType::none;
  // The machine sets the mutable fields for listeners.
  mutable bool internal = false;  // Issued inside an ApiScope, whose name and site it takes.
  mutable const char* api = "";   // The vendor's name, as a literal: the key of data/api.
  mutable Site site = Site::unknown();
  mutable uint64_t sequence = 0;  // Position in the core's order of issue.
};

}  // namespace ascsim::isa
