// The Matmul class. Its members fill in a job and call the engine.
#pragma once

#include "ascsim/api/matmul/types.h"
#include "ascsim/api/memory/global_tensor.h"

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl {
  using Role_ = ascsim::matmul::Role;
  using Setter_ = ascsim::matmul::Setter;
  using Wait_ = ascsim::matmul::Wait;

  static constexpr ascsim::matmul::Traits kTraits = {ascsim::matmul::matrix_traits<A_TYPE>(MM_CB::CopyA1Ptr),
                                                     ascsim::matmul::matrix_traits<B_TYPE>(MM_CB::CopyB1Ptr),
                                                     ascsim::matmul::matrix_traits<C_TYPE>(),
                                                     ascsim::matmul::matrix_traits<BIAS_TYPE>(),
                                                     ascsim::matmul::static_tiling(MM_CFG),
                                                     MATMUL_POLICY<MM_CFG, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE>::kPolicy,
                                                     ascsim::matmul::kSparse<B_TYPE>,
                                                     MM_CB::DataCopyOutPtr,
                                                     ascsim::matmul::kScaleTraits<A_TYPE>,
                                                     ascsim::matmul::kScaleTraits<B_TYPE>};

 public:
  using SrcT = typename A_TYPE::T;
  using SrcAT = typename A_TYPE::T;
  using SrcBT = typename B_TYPE::T;
  using DstT = typename C_TYPE::T;
  using BiasT = typename BIAS_TYPE::T;
  using ScaleT = ascsim::SmallFloat<ascsim::SmallFormat::e8m0>;
  using AType = A_TYPE;
  using BType = B_TYPE;
  using CType = C_TYPE;
  using BiasType = BIAS_TYPE;

  static_assert(SupportType<SrcAT, half, bfloat16_t, float, int8_t, int4b_t>() || isa_::is_small_float(kTraits.a.type),
                "Matmul takes A in half, bfloat16_t, float, int8_t, int4b_t or a small float [unsupported-type]");
  static_assert(ascsim::matmul::are_factors(kTraits.a.type, kTraits.b.type) ||
                    (std::is_same_v<SrcAT, half> && std::is_same_v<SrcBT, int8_t>),
                "A and B of a Matmul must have the same type [unsupported-type]");
  static_assert(!std::is_same_v<SrcAT, half> || !std::is_same_v<SrcBT, int8_t>,
                "ascsim does not implement a Matmul of half and int8_t (SetAntiQuantScalar, SetAntiQuantVector)");
  static_assert(
      SupportType<DstT, half, bfloat16_t, int8_t, uint8_t, typename GetMmDstType<SrcAT>::Type>() ||
          isa_::is_small_float(kTraits.c.type),
      "C of a Matmul must be half, bfloat16_t, 8 bits wide, or the type of the accumulator [unsupported-type]");
  static_assert(ascsim::matmul::is_operand_format(A_TYPE::format) && ascsim::matmul::is_operand_format(B_TYPE::format),
                "Matmul takes no A or B in CubeFormat::ZN, ZZ or NN");
  static_assert(ascsim::matmul::is_result_format(C_TYPE::format),
                "C of a Matmul must be in CubeFormat::ND, ND_ALIGN, NZ or COLUMN_MAJOR");
  static_assert(!kTraits.sparse || (std::is_same_v<SrcBT, int8_t> && B_TYPE::isTrans),
                "SparseMatmulType must be int8_t and transposed");
  static_assert(!kTraits.fixed.cfg.intraBlockPartSum, "ascsim does not implement MatmulConfig::intraBlockPartSum");
  static_assert(kTraits.policy < ascsim::matmul::Policy::split_m || (A_TYPE::ibShare && B_TYPE::ibShare),
                "SplitMMatmulPolicy and SplitNMatmulPolicy need IBSHARE on both A and B");
  static_assert(!kTraits.fixed.cfg.isCO1Shared, "ascsim does not implement MatmulConfig::isCO1Shared");

  MatmulImpl() { object_.job.traits = &kTraits; }

  // Ours: what the engine works on.
  ascsim::matmul::Object& object() { return object_; }

  void Init(const tiling::TCubeTiling* cubeTiling, const void* /*tpipe*/ = nullptr, ASCSIM_SITE) {
    ascsim::matmul::initialise(object_, cubeTiling, site);
  }
  void End(ASCSIM_SITE) { ascsim::matmul::end(object_, site); }

  // Shapes

  void SetOrgShape(int orgM, int orgN, int orgK, ASCSIM_SITE) { SetOrgShape(orgM, orgN, orgK, orgK, 0, site); }
  void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0, ASCSIM_SITE) {
    auto& job = changed_job();
    auto& t = job.tiling;
    check_whole_shape(object_, t.M != orgM || t.N != orgN || t.Ka != orgKa || t.Kb != orgKb || job.c_columns != orgKc,
                      site);
    t.M = orgM;
    t.N = orgN;
    t.Ka = orgKa;
    t.Kb = orgKb;
    job.c_columns = orgKc;
  }
  void SetSingleShape(int singleM, int singleN, int singleK, ASCSIM_SITE) {
    check_setter(object_, Setter_::single_shape, site);
    reshape(singleM, singleN, singleK);
  }
  void SetTail(int tailM = -1, int tailN = -1, int tailK = -1, ASCSIM_SITE) {
    check_setter(object_, Setter_::tail, site);
    reshape(tailM, tailN, tailK);
  }
  void SetBatchNum(int32_t batchA, int32_t batchB, ASCSIM_SITE) {
    check_setter(object_, Setter_::batch_counts, site);
    object_.batch.a_count = static_cast<uint32_t>(batchA);
    object_.batch.b_count = static_cast<uint32_t>(batchB);
  }

  // Operands

  void SetTensorA(const GlobalTensor<SrcAT>& gm, bool isTransposeA = false, ASCSIM_SITE) {
    set_tensor(object_, Role_::a, {gm.address(), isTransposeA}, site);
  }
  void SetTensorA(const LocalTensor<SrcAT>& leftMatrix, bool isTransposeA = false, ASCSIM_SITE) {
    set_tensor(object_, Role_::a, {leftMatrix.address(), isTransposeA}, site);
  }
  void SetTensorA(SrcAT aScalar, ASCSIM_SITE) { set_tensor(object_, Role_::a, repeated(aScalar), site); }
  void SetTensorB(const GlobalTensor<SrcBT>& gm, bool isTransposeB = false, ASCSIM_SITE) {
    set_tensor(object_, Role_::b, {gm.address(), isTransposeB}, site);
  }
  void SetTensorB(const LocalTensor<SrcBT>& rightMatrix, bool isTransposeB = false, ASCSIM_SITE) {
    set_tensor(object_, Role_::b, {rightMatrix.address(), isTransposeB}, site);
  }
  void SetTensorB(SrcBT bScalar, ASCSIM_SITE) { set_tensor(object_, Role_::b, repeated(bScalar), site); }
  template <template <typename> class Tensor>
  void SetTensorScaleA(const Tensor<ScaleT>& scales, bool isTransposeScaleA = false, ASCSIM_SITE) {
    set_tensor(object_, Role_::a_scales, {scales.address(), isTransposeScaleA}, site);
  }
  template <template <typename> class Tensor>
  void SetTensorScaleB(const Tensor<ScaleT>& scales, bool isTransposeScaleB = false, ASCSIM_SITE) {
    set_tensor(object_, Role_::b_scales, {scales.address(), isTransposeScaleB}, site);
  }
  void SetBias(const GlobalTensor<BiasT>& biasGlobal, ASCSIM_SITE) {
    set_tensor(object_, Role_::bias, {biasGlobal.address()}, site);
  }
  void SetBias(const LocalTensor<BiasT>& inputBias, ASCSIM_SITE) {
    set_tensor(object_, Role_::bias, {inputBias.address()}, site);
  }
  void DisableBias() { changed_job().bias = {}; }
  void ClearBias() { DisableBias(); }
  void SetSparseIndex(const GlobalTensor<uint8_t>& indexGlobal, ASCSIM_SITE) {
    check_setter(object_, Setter_::sparse_index, site);
    changed_job().index = indexGlobal.address();
  }

  // Settings

  void SetQuantScalar(uint64_t quantScalar, ASCSIM_SITE) {
    check_setter(object_, Setter_::word, site);
    object_.job.word = quantScalar;
    object_.job.has_word = true;
    object_.job.words = {};
  }
  void SetQuantVector(const GlobalTensor<uint64_t>& quantTensor, ASCSIM_SITE) {
    check_setter(object_, Setter_::words, site);
    changed_job().words = quantTensor.address();
  }
  void SetQuantVector(const LocalTensor<uint64_t>& quantTensor, ASCSIM_SITE) {
    check_setter(object_, Setter_::words, site);
    ascsim::matmul::check_local_words(site);
    changed_job().words = quantTensor.address();
  }
  void SetHF32(bool enableHF32 = false, int32_t transMode = 0, ASCSIM_SITE) {
    // Turning it off asks nothing of the chip.
    if (enableHF32) check_setter(object_, Setter_::hf32, site);
    object_.job.hf32 = !enableHF32 ? 0 : transMode == 1 ? 2 : 1;
  }
  void SetUserDefInfo(uint64_t tilingPtr, ASCSIM_SITE) {
    check_setter(object_, Setter_::user_info, site);
    changed_job().user_info = tilingPtr;
  }
  void SetSelfDefineData(uint64_t dataPtr, ASCSIM_SITE) {
    check_setter(object_, Setter_::user_data, site);
    changed_job().user_data = dataPtr;
  }
  template <class T>
  void SetWorkspace(const GlobalTensor<T>& addr, ASCSIM_SITE) {
    check_setter(object_, Setter_::workspace, site);
    object_.workspace = addr.address();
  }
  template <class T>
  void SetWorkspace(const __gm__ T* addr, int /*size*/, ASCSIM_SITE) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(addr);
    SetWorkspace(tensor, site);
  }
  // The engine changes layouts while it copies, and needs none of the Unified Buffer.
  void SetLocalWorkspace(const LocalTensor<uint8_t>& /*tmpBuffer*/, ASCSIM_SITE) {
    check_setter(object_, Setter_::local_workspace, site);
  }
  void SetSubBlockIdx(uint8_t subBlockIdx) { sub_block_ = subBlockIdx; }
  uint8_t GetSubBlockIdx(ASCSIM_SITE) const {
    const isa_::ApiScope looked_up("Matmul::GetSubBlockIdx", site);
    return static_cast<uint8_t>(sub_block_ >= 0 ? static_cast<uint32_t>(sub_block_) : isa_::core().sub_block);
  }

  // Tile by tile

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false, ASCSIM_SITE) {
    return iterate(object_, enPartialSum, sync, nullptr, site);
  }
  template <bool sync = true, typename T>
  bool Iterate(bool enPartialSum, const LocalTensor<T>& localCmatrix, ASCSIM_SITE) {
    static_assert(C_TYPE::pos == TPosition::CO1, "Iterate into a tensor needs a C_TYPE at TPosition::CO1");
    return iterate(object_, enPartialSum, true, &localCmatrix.address(), site);
  }
  template <bool sync = true, bool doPad = false>
  void GetTensorC(const LocalTensor<DstT>& co2Local, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  uint32_t /*height*/ = 0, uint32_t /*width*/ = 0, uint32_t /*srcGap*/ = 0, uint32_t /*dstGap*/ = 0,
                  ASCSIM_SITE) {
    static_assert(!doPad, "ascsim does not implement the deprecated doPad of GetTensorC");
    get_tile(object_, {{}, co2Local.address(), enAtomic, enSequentialWrite}, sync, site);
  }
  template <bool sync = true>
  void GetTensorC(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false, ASCSIM_SITE) {
    get_tile(object_, {gm.address(), {}, enAtomic, enSequentialWrite}, sync, site);
  }
  template <bool sync = true>
  void GetTensorC(const GlobalTensor<DstT>& gm, const LocalTensor<DstT>& co2Local, uint8_t enAtomic = 0,
                  bool enSequentialWrite = false, ASCSIM_SITE) {
    get_tile(object_, {gm.address(), co2Local.address(), enAtomic, enSequentialWrite}, sync, site);
  }
  template <bool sync = true>
  GlobalTensor<DstT> GetTensorC(uint8_t /*enAtomic*/ = 0, bool /*enSequentialWrite*/ = false, ASCSIM_SITE) {
    return result_at(take_tile(object_, site));
  }
  void AsyncGetTensorC(const LocalTensor<DstT>& c, ASCSIM_SITE) {
    const isa_::ApiScope scope("AsyncGetTensorC", site);
    get_tile(object_, {{}, c.address(), 0, true}, false, site);
  }
  void WaitGetTensorC(ASCSIM_SITE) { wait_tile(object_, site); }
  MatrixOffset GetOffsetC() const { return offset_of_tile(object_); }

  // All at once

  template <bool sync = true>
  void IterateAll(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  bool waitIterateAll = false, bool fakeMsg = false, ASCSIM_SITE) {
    iterate_all(object_, {gm.address(), {}, enAtomic, enSequentialWrite}, waiting(sync, waitIterateAll), fakeMsg, site);
  }
  template <bool sync = true>
  void IterateAll(const LocalTensor<DstT>& ubCmatrix, uint8_t enAtomic = 0, ASCSIM_SITE) {
    iterate_all(object_, {{}, ubCmatrix.address(), enAtomic, false}, Wait_::now, false, site);
  }
  void WaitIterateAll(ASCSIM_SITE) { wait_call(object_, "WaitIterateAll", site); }

  // Batches

  // Serves both documented forms: (c, batchA, batchB, enSequentialWrite, ...) in a mixed kernel, and
  // (c, enPartialSum, enAtomic, enSequentialWrite, ...) after SetBatchNum. No batch count is a bool, or zero.
  template <bool sync = true, bool waitIterateBatch = false, template <typename> class Tensor, typename Count>
  void IterateBatch(const Tensor<DstT>& c, Count batchA, uint32_t batchB, bool enSequentialWrite,
                    uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0,
                    bool enPartialSum = false, uint8_t enAtomic = 0, ASCSIM_SITE) {
    ascsim::matmul::Batch batch = {
        static_cast<uint32_t>(batchA), batchB, 1, matrixStrideA, matrixStrideB, enPartialSum};
    ascsim::matmul::Destination to = {{}, {}, enAtomic, enSequentialWrite};
    (std::is_same_v<Tensor<DstT>, GlobalTensor<DstT>> ? to.global : to.local) = c.address();
    if (std::is_same_v<Count, bool> || batch.a_count == 0 || batchB == 0) {
      batch = {object_.batch.a_count, object_.batch.b_count, 1, matrixStrideA, matrixStrideB, batch.a_count != 0};
      to.atomic = static_cast<uint8_t>(batchB);
    }
    iterate_batch(object_, batch, to, waiting(sync, waitIterateBatch), site);
  }
  template <bool sync = true, bool waitIterateBatch = false>
  void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                     uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0,
                     ASCSIM_SITE) {
    iterate_batches(object_, {batchA, batchB, batchLoop, matrixStrideA, matrixStrideB}, enSequentialWrite,
                    waiting(sync, waitIterateBatch), site);
  }
  void WaitIterateBatch(ASCSIM_SITE) { wait_call(object_, "WaitIterateBatch", site); }
  template <bool sync = true>
  GlobalTensor<DstT> GetBatchTensorC(uint32_t /*batchA*/, uint32_t /*batchB*/, bool /*enSequentialWrite*/ = false,
                                     ASCSIM_SITE) {
    return result_at(take_batch(object_, {}, sync, site));
  }
  template <bool sync = true>
  void GetBatchTensorC(const LocalTensor<DstT>& c, uint32_t /*batchA*/, uint32_t /*batchB*/,
                       bool /*enSequentialWrite*/ = false, ASCSIM_SITE) {
    take_batch(object_, c.address(), sync, site);
  }
  template <bool sync = true>
  GlobalTensor<DstT> GetBatchC(uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false, ASCSIM_SITE) {
    return GetBatchTensorC<false>(batchA, batchB, enSequentialWrite, site);
  }
  template <bool sync = true>
  void GetBatchC(const LocalTensor<DstT>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false,
                 ASCSIM_SITE) {
    GetBatchTensorC<false>(c, batchA, batchB, enSequentialWrite, site);
  }

 private:
  static constexpr Wait_ waiting(bool sync, bool later) {
    return sync ? Wait_::now : later ? Wait_::later : Wait_::never;
  }
  static ascsim::matmul::Operand repeated(SrcAT scalar) {
    constexpr uint64_t kMask = (uint64_t{1} << lower_::kBits<SrcAT>)-1;
    return {{}, false, true, static_cast<uint32_t>((lower_::bits_of_value(scalar) & kMask) * (0xffffffff / kMask))};
  }
  static GlobalTensor<DstT> result_at(const isa_::Address& at) {
    GlobalTensor<DstT> tensor;
    tensor.SetGlobalBuffer((const __gm__ DstT*)at.ptr);
    return tensor;
  }
  void reshape(int m, int n, int k) {
    if (m != -1) object_.job.tiling.singleCoreM = m;
    if (n != -1) object_.job.tiling.singleCoreN = n;
    if (k != -1) object_.job.tiling.singleCoreK = k;
    object_.restart();
  }
  ascsim::matmul::Job& changed_job() {
    ++object_.job.version;
    return object_.job;
  }

  ascsim::matmul::Object object_;
  int16_t sub_block_ = -1;
};

// One class serves both: REGIST_MATMUL_OBJ is what makes an object the client of a cube core.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
using Matmul = MatmulImpl<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;

}  // namespace AscendC
