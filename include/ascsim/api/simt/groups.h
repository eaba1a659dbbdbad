// Cooperative groups (api/SIMT-API/协作组).
#pragma once

#include "ascsim/api/simt/threads.h"

namespace cooperative_groups {

// Threads of one block: a run of whole warps, or some lanes of one.
class thread_group {
 public:
  unsigned long long size() const { return lanes_ != 0 ? __builtin_popcount(lanes_) : count_; }
  unsigned long long num_threads() const { return size(); }
  unsigned long long thread_rank() const {
    return lanes_ != 0 ? __builtin_popcount(lanes_ & ascsim::intrinsics::lanemask_lt())
                       : ascsim::isa::thread_rank() - first_;
  }
  unsigned long long meta_group_rank() const { return meta_rank_; }
  unsigned long long meta_group_size() const { return meta_size_; }
  void sync(ASCSIM_SITE) const {
    if (lanes_ == 0) return ascsim::isa::wait_for_threads(first_, count_, "sync", site);
    votes(true, "sync", site);
  }

  // Ours. The tile of `tile_size` threads that holds the running one.
  thread_group tile(unsigned int tile_size, ascsim::isa::Site site) const {
    using ascsim::isa::kWarpLanes;
    const auto whole = static_cast<uint32_t>(size()), rank = static_cast<uint32_t>(thread_rank());
    if (tile_size == 0 || (tile_size & (tile_size - 1)) != 0 || whole % tile_size != 0) {
      ascsim::isa::trap(ascsim::isa::Rule::parameter_range, site,
                        "a tile of %u threads must be a power of two that divides its parent's %u", tile_size, whole);
    }
    const uint32_t first = rank / tile_size * tile_size;
    uint32_t lanes = 0;
    for (uint32_t i = first; i < first + tile_size && tile_size <= kWarpLanes; ++i)
      lanes |= 1U << (lanes_ != 0 ? lane_of(i) : i % kWarpLanes);
    return {first_ + first, tile_size, lanes, rank / tile_size, whole / tile_size};
  }
  // Ours. Those of its lanes that agree with the running one.
  thread_group side(bool chosen, ascsim::isa::Site site) const {
    const uint32_t in_favour = votes(chosen, "binary_partition", site);
    return {0, 0, chosen ? in_favour : lanes_ & ~in_favour, chosen, 2};
  }

  thread_group(uint32_t first, uint32_t count, uint32_t lanes, uint32_t meta_rank = 0, uint32_t meta_size = 1)
      : first_(first), count_(count), lanes_(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

 protected:
  uint32_t lane_of(uint64_t rank) const {
    uint32_t left = lanes_;
    for (; rank != 0; --rank) left &= left - 1;
    return __builtin_ctz(left);
  }
  uint32_t votes(bool in_favour, const char* api, ascsim::isa::Site site) const {
    if (lanes_ == 0) ascsim::isa::not_implemented(site, "votes and shuffles among more than 32 threads");
    const ascsim::lowering::Votes all = ascsim::lowering::vote(in_favour, api, site);
    if ((lanes_ & ~all.cast) != 0) {
      ascsim::isa::error(ascsim::isa::Rule::thread_race, site, "only %d of the group's %d threads reach this %s",
                         __builtin_popcount(lanes_ & all.cast), __builtin_popcount(lanes_), api);
    }
    return all.in_favour & lanes_;
  }

  uint32_t first_, count_, lanes_, meta_rank_, meta_size_;
};

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(const thread_group& group) : thread_group(group) {}

  int any(int predicate, ASCSIM_SITE) const { return votes(predicate != 0, "any", site) != 0; }
  int all(int predicate, ASCSIM_SITE) const { return votes(predicate == 0, "all", site) == 0; }
  unsigned int ballot(int predicate, ASCSIM_SITE) const {
    const uint32_t in_favour = votes(predicate != 0, "ballot", site);
    unsigned int by_rank = 0;
    for (uint32_t rank = 0; rank < size(); ++rank) by_rank |= (in_favour >> lane_of(rank) & 1) << rank;
    return by_rank;
  }
  template <typename T>
  T shfl(T var, int src_rank, ASCSIM_SITE) const {
    return from_rank(var, static_cast<unsigned int>(src_rank) % size(), site);
  }
  template <typename T>
  T shfl_up(T var, unsigned int delta, ASCSIM_SITE) const {
    return from_rank(var, thread_rank() - delta, site);
  }
  template <typename T>
  T shfl_down(T var, unsigned int delta, ASCSIM_SITE) const {
    return from_rank(var, thread_rank() + delta, site);
  }

 protected:
  template <typename T>
  T from_rank(T var, uint64_t rank, ascsim::isa::Site site) const {
    if (lanes_ == 0) ascsim::isa::not_implemented(site, "votes and shuffles among more than 32 threads");
    return ascsim::lowering::shuffle(var, lane_of(rank < size() ? rank : thread_rank()), "shfl", site);
  }
};

template <unsigned int Size, typename ParentT = void>
class thread_block_tile : public coalesced_group {
 public:
  using coalesced_group::coalesced_group;
  template <typename Other>
  thread_block_tile(const thread_block_tile<Size, Other>& tile) : coalesced_group(tile) {}

  template <typename T>
  T shfl_xor(T var, unsigned int lane_mask, ASCSIM_SITE) const {
    return from_rank(var, thread_rank() ^ lane_mask, site);
  }
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(0, size(), 0) {}

  static void sync(ASCSIM_SITE) { ascsim::intrinsics::asc_syncthreads(site); }
  static unsigned int size() { return ascsim::isa::core().function.threads.volume(); }
  static unsigned int num_threads() { return size(); }
  static unsigned int thread_rank() { return ascsim::isa::thread_rank(); }
  static dim3 thread_index() { return ascsim::isa::core().function.thread; }
  static dim3 group_index() { return ascsim::isa::core().function.block; }
  static dim3 dim_threads() { return ascsim::isa::core().function.threads; }
  static dim3 group_dim() { return dim_threads(); }
};

// Where a card keeps the state of tiles of several warps.
template <unsigned int MaxBlockSize = ascsim::isa::kDefaultThreadLimit>
struct block_tile_memory {
  uint64_t words[MaxBlockSize / ascsim::isa::kWarpLanes];
};

template <typename... Memory>
thread_block this_thread_block(Memory&... /*scratch*/) {
  return {};
}
inline coalesced_group coalesced_threads(ASCSIM_SITE) {
  return coalesced_group({0, 0, ascsim::intrinsics::asc_activemask(site)});
}
template <unsigned int Size, typename ParentT>
thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g, ASCSIM_SITE) {
  return thread_block_tile<Size, ParentT>(g.tile(Size, site));
}
inline thread_group tiled_partition(const thread_group& parent, unsigned int tilesz, ASCSIM_SITE) {
  return parent.tile(tilesz, site);
}
inline coalesced_group binary_partition(const coalesced_group& g, bool pred, ASCSIM_SITE) {
  return coalesced_group(g.side(pred, site));
}

}  // namespace cooperative_groups
