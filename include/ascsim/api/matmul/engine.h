// What a Matmul object holds, and the library's engine that works on it (src/vendor/matmul).
#pragma once

#include "ascsim/api/matmul/static_tiling.h"
#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/isa/core.h"

namespace AscendC {

// What a DataCopyOut callback is told about a tile. Lengths and gaps are in 32-byte blocks.
struct DataCopyOutParams {
  uint8_t quantMode = 0;
  uint16_t cBurstNum = 0;  // Strips of 16 columns.
  uint16_t burstLen = 0;   // Of a strip in L0C.
  uint16_t srcStride = 0;  // The gap between strips in L0C.
  uint32_t dstStride = 0;  // ND: elements from row to row. NZ: the gap between strips.
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  int curM = 0, curN = 0;
  uint64_t cbufWorkspaceAddr = 0;
};

}  // namespace AscendC

namespace ascsim::matmul {

using isa::Site;

using CopyOut = void (*)(const __gm__ void* gm, const AscendC::LocalTensor<int8_t>& co1Local,
                         const void* dataCopyOutParams, uint64_t tilingPtr, uint64_t dataPtr);
using CopyIn = void (*)(const AscendC::LocalTensor<int8_t>& matrix, const __gm__ void* gm, int row, int col, int rows,
                        int columns, uint64_t tilingPtr, uint64_t dataPtr);

enum class Policy : uint8_t { plain, n_buffer_33, upper_triangle, lower_triangle, split_m, split_n };

// The template arguments, as data.
struct Traits {
  struct Matrix {
    isa::DType type;
    isa::Space space;
    CubeFormat format;
    LayoutMode layout;
    bool transposable, shared;
    CopyIn copy_in;
  };

  Matrix a, b, c, bias;
  MatmulApiStaticTiling fixed;
  Policy policy;
  bool sparse;
  CopyOut copy_out;
  Matrix a_scales, b_scales;  // Of DType::none, unless it is an MX product.

  constexpr bool is_scaled() const { return a_scales.type != isa::DType::none; }
  constexpr bool shares_both() const { return a.shared && b.shared; }
};

struct Operand {
  isa::Address at = {};
  bool transposed = false, scalar = false;
  uint32_t pattern = 0;   // The scalar, repeated over four bytes.
  bool mirrored = false;  // `at` is a copy of a client's tensor, wherever that lies.
};

// One product of matrices on one core. Sizes are in elements.
struct Job {
  const Traits* traits = nullptr;
  // The setters change its whole shape (M, N, Ka, Kb) and its single-core shape.
  Tiling tiling;
  int32_t c_columns = 0;  // orgKc; 0 means N.
  Operand a, b, a_scales, b_scales;
  isa::Address bias = {}, words = {}, index = {};
  uint64_t word = 0;
  bool has_word = false;
  uint8_t hf32 = 0;  // An isa::Mmad::Hf32.
  uint64_t user_info = 0, user_data = 0;
  // Together they name the data, so that the engine knows whether what it has cached still holds.
  const void* owner = nullptr;
  uint64_t version = 0;
};

// One base block of C, by its numbers, and the base blocks along K that go into it.
struct Tile {
  uint32_t m, n, first_k, k_blocks;
};

struct Batch {
  uint32_t a_count = 1, b_count = 1, loops = 1;
  uint32_t a_stride = 0, b_stride = 0;  // Elements from matrix to matrix; 0 leaves it to the layout.
  bool accumulate = false;
};

struct Link;

struct Object {
  // Who runs the cube unit for it.
  enum class Mode : uint8_t { direct, client, dual_master };
  static constexpr uint32_t kTickets = 16;

  Job job;
  bool initialised = false;
  Mode mode = Mode::direct;
  uint8_t number = 0;  // In REGIST_MATMUL_OBJ.
  Link* link = nullptr;
  isa::Address workspace = {};
  Batch batch;
  // What has been set since the last product: A or B; and the bias or the single-core shape. Only checks read these.
  struct {
    bool operand = false, other = false;
  } since_product;
  bool has_local_workspace = false;

  uint32_t cursor = 0;  // Where the next tile is.
  // The last Iterate, with the job as it stood then.
  struct {
    Job job;
    Tile tile = {};
    bool valid = false, accumulate = false, computed = false, fetched = false;
  } product;
  // An Iterate<false> or IterateNBatch whose results are being taken.
  struct {
    bool open = false, stashed = false;
    uint32_t count = 0, announced = 0, taken = 0;
    uint64_t ticket = 0, offset = 0;  // Of the next result.
  } stream;
  // Asynchronous calls that a Wait has yet to match.
  uint64_t tickets[kTickets] = {};
  uint32_t issued = 0, awaited = 0;

  void restart() {
    cursor = 0;
    stream.open = false;
    ++job.version;
  }
};

enum class Role : uint8_t { a, b, bias, a_scales, b_scales };
enum class Wait : uint8_t { now, later, never };

// How results leave. Either address may be null.
struct Destination {
  isa::Address global, local;
  uint8_t atomic;  // enAtomic
  bool sequential;
};

enum class Setter : uint8_t {
  whole_shape,
  single_shape,
  tail,
  word,
  words,
  local_workspace,
  batch_counts,
  sparse_index,
  hf32,
  user_info,
  user_data,
  workspace,
};

// These report a call that the chip, the MatmulConfig or the calls before it rule out.
void check_setter(Object& object, Setter setter, Site site);
void check_whole_shape(Object& object, bool changed, Site site);
void check_local_words(Site site);

// `tiling` may be null if the traits fix it.
void initialise(Object& object, const Tiling* tiling, Site site);
void set_tensor(Object& object, Role role, const Operand& operand, Site site);
// `accumulator` is the kernel's own tensor in L0C, or null.
bool iterate(Object& object, bool accumulate, bool sync, const isa::Address* accumulator, Site site);
void get_tile(Object& object, const Destination& to, bool sync, Site site);
// The next result of an Iterate<false>, where it lies in the workspace.
isa::Address take_tile(Object& object, Site site);
void wait_tile(Object& object, Site site);
MatrixOffset offset_of_tile(const Object& object);
void iterate_all(Object& object, const Destination& to, Wait wait, bool fake, Site site);
void iterate_batch(Object& object, const Batch& batch, const Destination& to, Wait wait, Site site);
void iterate_batches(Object& object, const Batch& batch, bool sequential, Wait wait, Site site);
// The next result of an IterateNBatch. It is also copied to `local`, unless that is null.
isa::Address take_batch(Object& object, const isa::Address& local, bool sync, Site site);
void wait_call(Object& object, const char* api, Site site);
void end(Object& object, Site site);

// The span in which a cube core serves its vector cores.
class Session {
 public:
  static constexpr uint32_t kMaxObjects = 4;

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // A client takes its leave.
  ~Session();

  // The arguments of REGIST_MATMUL_OBJ. On a cube core that has clients, it returns when they have all left.
  template <typename... Arguments>
  Session(const __gm__ void* workspace, Site site, Arguments&&... arguments) : site_(site) {
    static_assert(sizeof...(Arguments) <= 2 * kMaxObjects, "REGIST_MATMUL_OBJ takes at most 4 Matmul objects");
    for_each_object([this](Object& object) { objects_[count_++] = &object; }, site, arguments...);
    open(lowering::plain(workspace));
  }
  bool served() const { return served_; }

  // Initialises each object that is followed by a tiling.
  template <typename Visit, typename Matmul>
  static void for_each_object(Visit&& visit, Site /*site*/, Matmul& matmul) {
    visit(matmul.object());
  }
  template <typename Visit, typename Matmul, typename... Rest>
  static void for_each_object(Visit&& visit, Site site, Matmul& matmul, const Tiling* tiling, Rest&&... rest) {
    initialise(matmul.object(), tiling, site);
    visit(matmul.object());
    if constexpr (sizeof...(Rest) > 0) for_each_object(visit, site, rest...);
  }

 private:
  void open(const void* workspace);

  Object* objects_[kMaxObjects] = {};
  uint32_t count_ = 0;
  Site site_;
  Link* link_ = nullptr;
  bool served_ = false;
};

}  // namespace ascsim::matmul
