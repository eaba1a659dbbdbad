// The scalar unit's caches (基础API/缓存控制). The data cache is checked, not emulated.
#pragma once

#include "ascsim/api/memory/global_tensor.h"
#include "ascsim/api/memory/local_tensor.h"
#include "ascsim/isa/scalar.h"

namespace ascsim::lowering {

inline void clean_cache(const isa::Address& at, bool whole, Site site) {
  isa::issue(isa::CacheOp{
      {isa::Kind::cache_op, isa::Pipe::scalar, isa::Unit::both, {}, {}, false, "DataCacheCleanAndInvalid", site},
      at,
      whole});
}

}  // namespace ascsim::lowering

// The compiler's own spelling.
enum cache_line_t { SINGLE_CACHE_LINE = 0, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL = 0, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <typename Pointer>
void dcci(Pointer address, uint64_t entire, uint64_t /*dst*/ = CACHELINE_OUT, ASCSIM_SITE) {
  ascsim::lowering::clean_cache(ascsim::isa::raw_address(ascsim::isa::Space::gm, address), entire != 0, site);
}

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE = 0, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL = 0, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst, ASCSIM_SITE) {
  lower_::clean_cache(dst.address(), entireType == CacheLine::ENTIRE_DATA_CACHE, site);
}
template <typename T, CacheLine entireType, DcciDst dcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& dst, ASCSIM_SITE) {
  lower_::clean_cache(dst.address(), entireType == CacheLine::ENTIRE_DATA_CACHE, site);
}

// Preloading changes no result, and is complete at once.
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*src*/, T /*cacheOffset*/) {
  ascsim::isa::note_hint("DataCachePreload");
}
inline void ICachePreLoad(int64_t /*preFetchLen*/) { ascsim::isa::note_hint("ICachePreLoad"); }
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
inline int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC
