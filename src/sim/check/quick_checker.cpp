#include "sim/check/quick_checker.h"

#include <bit>
#include <functional>

#include "sim/check/constraints.h"
#include "sim/check/constraints/cast.h"

namespace ascsim::check {
namespace {

using isa::Kind;
using isa::Record;
using isa::ScalarUse;
using isa::Space;
using isa::Use;

// A window first covers this much. Each time that the accesses leave it, it grows by this factor.
constexpr uint64_t kWindowBytes = 512, kWindowGrowth = 8, kGlobalWindowBytes = 4096, kMostGlobalWindowBytes = 2 << 20;

bool is_one_burst(const isa::Copy& copy) {
  return copy.depth == 0 && !copy.padded && copy.atomic == isa::AtomicOp::none;
}

uint64_t dense_bytes(const isa::Map& map, const isa::VectorOperand& operand) {
  return isa::divide_up(map.dense * operand.bits, 8);
}

uint64_t source_bytes(const isa::Map& map, int source) {
  return map.inputs[source] == isa::Input::tensor ? dense_bytes(map, map.source(source)) : 0;
}

}  // namespace

QuickChecker::QuickChecker(LaunchState& launch, const isa::CoreState& core, uint32_t physical)
    : all_(launch, core, physical),
      // Without automatic synchronisation every scalar access has flags around it, which would end the window.
      opens_windows_(isa::AutoSync(launch.kernel, core).orders(Pipe::vector, Pipe::scalar)) {}

// Each branch is a tail call to a function that is not inlined, so that the cheap ones pay for no stack frame.
void QuickChecker::executing(const Record& record) {
  if (ASCSIM_UNLIKELY(all_.other_cores_.is_polling())) return check_after_pause(record);
  if (record.kind == Kind::scalar_access) return check_scalar(static_cast<const isa::ScalarAccess&>(record));
  if (ASCSIM_UNLIKELY(in_scalar_run_)) return check_after_pause(record);
  if (record.kind == Kind::copy) {
    const auto& copy = static_cast<const isa::Copy&>(record);
    return copy.pipe == Pipe::mte2 ? check_tile_copy<true>(copy) : check_tile_copy<false>(copy);
  }
  if (record.kind == Kind::map) return check_map(static_cast<const isa::Map&>(record));
  if (record.kind == Kind::reduce) return check_reduce(static_cast<const isa::Reduce&>(record));
  if (record.kind == Kind::set) return all_.order_.set(static_cast<const isa::Flag&>(record));
  if (record.kind == Kind::wait) return all_.order_.wait(static_cast<const isa::Flag&>(record));
  // The accesses of threads are checked against each other, one by one.
  if (record.kind == Kind::vector_function) all_.other_cores_.close_load_windows();
  all_.executing(record);
}

// First settles what a poll or a run of scalar accesses has left open.
[[gnu::noinline]] void QuickChecker::check_after_pause(const Record& record) {
  if (all_.other_cores_.is_polling()) all_.other_cores_.finish_poll();
  close_windows();
  executing(record);
}

// Closes the windows, and makes a call again. Out of line, it keeps the callers free of stack frames.
template <auto kCall, typename... Arguments>
[[gnu::noinline]] auto QuickChecker::after_closing(Arguments... arguments) {
  close_windows();
  return (this->*kCall)(arguments...);
}

bool QuickChecker::queue_set(Site site, uint32_t token, Pipe from) {
  // The flag vouches for the scalar unit's stores so far.
  if (ASCSIM_UNLIKELY(in_scalar_run_)) return after_closing<&QuickChecker::queue_set>(site, token, from);
  all_.order_.queue_set(token, from, site);
  return true;
}

isa::Address QuickChecker::queue_waited(const isa::Address& buffer, uint32_t token, Pipe to) {
  all_.order_.queue_wait(token, to);
  return buffer;
}

isa::Address QuickChecker::queue_allocated(const isa::Address& buffer, uint32_t token, Pipe to) {
  if (ASCSIM_UNLIKELY(in_scalar_run_))
    return after_closing<&QuickChecker::queue_allocated>(std::cref(buffer), token, to);
  if (to != Pipe::all) all_.order_.queue_wait(token, to);
  all_.tiles_.forget(buffer);
  return buffer;
}

// Tiles

template <bool kLoad>
[[gnu::noinline]] void QuickChecker::check_tile_copy(const isa::Copy& copy) {
  constexpr Pipe kPipe = kLoad ? Pipe::mte2 : Pipe::mte3;
  constexpr Use kLocalUse = kLoad ? Use::write : Use::read, kGlobalUse = kLoad ? Use::read : Use::write;
  const isa::Address &local = kLoad ? copy.dst : copy.src, &global = kLoad ? copy.src : copy.dst;
  const uint64_t bytes = copy.bytes;
  if (!is_one_burst(copy) || copy.pipe != kPipe || global.space != Space::gm || global.is_raw() ||
      !all_.types_.are_known(copy)) {
    return check_copy(copy);
  }
  Tiles::Tile* const tile = all_.tiles_.find_ready(kPipe, local, bytes, kLocalUse);
  Region* const region = all_.bounds_.holder(global, bytes);
  const Reach reach{global.ptr, global.ptr + bytes, kGlobalUse};
  if (tile == nullptr || region == nullptr || !all_.races_.is_clear(kPipe, Space::gm, reach) ||
      (kLoad && !all_.definedness_.is_defined(global, bytes, region))) {
    return check_copy(copy);
  }
  const Tick tick = all_.order_.issue(kPipe);
  all_.tiles_.note(*tile, copy, kPipe, kLocalUse, tick);
  all_.races_.remember(copy, kPipe, Space::gm, reach, tick);
  all_.other_cores_.log(copy, reach, *region, tick);
  if (!kLoad) all_.definedness_.define(global, bytes, region);
}

// False, with no effect, unless each operand of this vector instruction is a tile that is ready for it.
[[gnu::always_inline]] inline bool QuickChecker::take_in_tiles(const Record& record, const Contiguous& dst,
                                                               const Contiguous& a, const Contiguous& b) {
  if (!all_.types_.are_known(record)) return false;
  Tiles& tiles = all_.tiles_;
  Tiles::Tile *const written = tiles.find_ready(Pipe::vector, dst.at, dst.bytes, Use::write), *first = nullptr,
                     *second = nullptr;
  if (written == nullptr ||
      (a.bytes != 0 && (first = tiles.find_ready(Pipe::vector, a.at, a.bytes, Use::read)) == nullptr) ||
      (b.bytes != 0 && (second = tiles.find_ready(Pipe::vector, b.at, b.bytes, Use::read)) == nullptr)) {
    return false;
  }
  const Tick tick = all_.order_.issue(Pipe::vector);
  if (first != nullptr) tiles.note(*first, record, Pipe::vector, Use::read, tick);
  if (second != nullptr) tiles.note(*second, record, Pipe::vector, Use::read, tick);
  tiles.note(*written, record, Pipe::vector, Use::write, tick);
  return true;
}

[[gnu::noinline]] void QuickChecker::check_map(const isa::Map& map) {
  Contiguous dst{map.dst().at, dense_bytes(map, map.dst())}, a{map.source(0).at, source_bytes(map, 0)},
      b{map.source(1).at, source_bytes(map, 1)};
  if (!map.is_plain() || !(take_in_tiles(map, dst, a, b) || take_in_runs(map, dst, a, b)))
    return all_.check_memory(map);
  if (!map.internal) check_constraints(map, all_.footprint_, all_.launch_.soc);
}

[[gnu::always_inline]] inline bool QuickChecker::is_free_cast(const isa::PlainMap& map) {
  const std::tuple cast(map.source_type, map.run.rounding);
  auto& known = free_casts_[static_cast<int>(map.type)];
  if (known == cast) return true;
  if (!is_plain_cast(map.type, map.source_type, map.run.rounding, all_.launch_.soc)) return false;
  known = cast;
  return true;
}

// This skips check_constraints(), so it takes only calls that cannot break one. A forbidden overlap is the only
// constraint on the operations up to bit_not, and on a plain cast. Two tiles are the same bytes or share none.
bool QuickChecker::admit(const isa::PlainMap& map) {
  const bool is_free =
      map.run.op == isa::MapOp::cast
          ? is_free_cast(map)
          : map.run.op <= isa::MapOp::bit_not && !isa::reads_destination(map.run.op) && map.type == map.source_type;
  if (!is_free || all_.other_cores_.is_polling()) return false;
  if (ASCSIM_UNLIKELY(in_scalar_run_)) close_windows();
  const uint64_t source_bytes = isa::divide_up(map.run.count * isa::bits_of(map.source_type), 8);
  Contiguous dst{map.dst, isa::divide_up(map.run.count * isa::bits_of(map.type), 8)},
      a{map.a, map.a.ptr != nullptr ? source_bytes : 0}, b{map.b, map.b.ptr != nullptr ? source_bytes : 0};
  if (take_in_tiles(map, dst, a, b)) return true;
  const auto fits = [&](const Contiguous& source) {
    return source.at.ptr + source.bytes <= dst.at.ptr || dst.at.ptr + dst.bytes <= source.at.ptr ||
           (source.at.ptr == dst.at.ptr && source.bytes == dst.bytes);
  };
  return fits(a) && fits(b) && take_in_runs(map, dst, a, b);
}

// Runs

// True only if the access breaks no rule. Its only effect is to dissolve the tiles that are in its way.
[[gnu::always_inline]] inline bool QuickChecker::is_harmless(Pipe pipe, Contiguous& run, Use use, uint32_t alignment) {
  const isa::Address& at = run.at;
  if (all_.neighbours_.watches(at.ptr, run.bytes)) return false;
  if (at.space == Space::ub) {
    if (pipe != Pipe::scalar && all_.tiles_.find_ready(pipe, at, run.bytes, use) != nullptr) return true;
    all_.tiles_.dissolve(at.ptr, run.bytes);
  }
  if (at.space == Space::gm ? (run.region = all_.bounds_.holder(at, run.bytes)) == nullptr
                            : !all_.bounds_.holds(at, run.bytes, alignment)) {
    return false;
  }
  return (!at.is_raw() || pipe == Pipe::scalar) &&
         all_.races_.is_clear(pipe, at.space, {at.ptr, at.ptr + run.bytes, use}) &&
         (use == Use::write || all_.definedness_.is_defined(at, run.bytes, run.region));
}

// Notes an access that is harmless.
[[gnu::always_inline]] inline void QuickChecker::commit(const Record& record, const Contiguous& run, Use use,
                                                        Tick tick) {
  if (run.at.space == Space::ub && record.pipe != Pipe::scalar &&
      all_.tiles_.keep(record, run.at, run.bytes, use, tick)) {
    return;
  }
  const Reach reach{run.at.ptr, run.at.ptr + run.bytes, use, run.at.is_raw()};
  all_.races_.remember(record, record.pipe, run.at.space, reach, tick);
  if (run.region != nullptr) all_.other_cores_.log(record, reach, *run.region, tick);
  if (use == Use::write) all_.definedness_.define(run.at, run.bytes, run.region);
}

[[gnu::noinline]] void QuickChecker::check_copy(const isa::Copy& copy) {
  Contiguous src{copy.src, copy.bytes}, dst{copy.dst, copy.bytes};
  if (!is_one_burst(copy) || copy.bytes == 0 || copy.src.space == copy.dst.space || !all_.types_.are_known(copy) ||
      !is_harmless(copy.pipe, src, Use::read, isa::kBlockBytes) ||
      !is_harmless(copy.pipe, dst, Use::write, isa::kBlockBytes)) {
    return all_.check_memory(copy);
  }
  const Tick tick = all_.order_.issue(copy.pipe);
  commit(copy, src, Use::read, tick);
  commit(copy, dst, Use::write, tick);
}

// As take_in_tiles(), for operands that are harmless.
[[gnu::noinline]] bool QuickChecker::take_in_runs(const Record& record, Contiguous& dst, Contiguous& a, Contiguous& b) {
  const auto harmless = [&](Contiguous & run, Use use) __attribute__((always_inline)) {
    return run.bytes == 0 || (run.at.space == Space::ub && is_harmless(Pipe::vector, run, use, isa::kBlockBytes));
  };
  if (!all_.types_.are_known(record) || !harmless(a, Use::read) || !harmless(b, Use::read) ||
      !harmless(dst, Use::write))
    return false;
  const Tick tick = all_.order_.issue(Pipe::vector);
  if (a.bytes != 0) commit(record, a, Use::read, tick);
  if (b.bytes != 0) commit(record, b, Use::read, tick);
  if (dst.bytes != 0) commit(record, dst, Use::write, tick);
  return true;
}

// A sum or an extreme of a count of elements has no constraint.
[[gnu::noinline]] void QuickChecker::check_reduce(const isa::Reduce& reduce) {
  const isa::VectorOperand& source = reduce.src;
  Contiguous src{source.at, reduce.lanes.mask[0] * source.bits / 8}, work{reduce.work, reduce.work_bytes},
      dst{reduce.dst, reduce.result_bytes()}, none{reduce.dst, 0};
  if (reduce.span != isa::Reduce::Span::all || !reduce.lanes.counted || src.bytes == 0 || source.block_stride != 1 ||
      source.repeat_stride != isa::kRepeatBytes / isa::kBlockBytes || dst.at.space != Space::ub ||
      dst.at.ptr == nullptr || (work.at.ptr < dst.at.ptr + dst.bytes && dst.at.ptr < work.at.ptr + work.bytes))
    return all_.check_memory(reduce);
  // The result need not start a block, so it must not become a tile.
  all_.tiles_.dissolve(dst.at.ptr, dst.bytes);
  if (!is_harmless(Pipe::vector, dst, Use::write, dst.bytes) ||
      !(take_in_tiles(reduce, work, src, none) || take_in_runs(reduce, work, src, none)))
    return all_.check_memory(reduce);
  all_.races_.remember(reduce, Pipe::vector, Space::ub, {dst.at.ptr, dst.at.ptr + dst.bytes, Use::write},
                       all_.order_.issued(Pipe::vector));
  all_.definedness_.define(dst.at, dst.bytes, nullptr);
}

[[gnu::noinline]] void QuickChecker::check_scalar(const isa::ScalarAccess& scalar) {
  const bool store = scalar.use == ScalarUse::store;
  const Use use = store ? Use::write : Use::read;
  const bool plain = scalar.use <= ScalarUse::reference && !scalar.bypasses_cache && scalar.at.space != Space::ssbuf;
  Contiguous run{scalar.at, scalar.bytes};
  if (plain && scalar.at.space == Space::ub && opens_windows_) {
    // The machine looks at windows only on Path::abridged.
    isa::Window& open = window(store, scalar.at.buffer);
    if (store && open.holds(scalar.at, scalar.bytes)) {
      marks_.resize(all_.core_.capacity[static_cast<int>(Space::ub)]);
      open.marks = marks_.data();
    }
    if (open.admit(scalar.at, scalar.bytes, store, scalar.site.line)) return;
    // A second access in a row suggests a loop.
    if (std::exchange(in_scalar_run_, true)) {
      commit_windows();
      open_window(scalar);
      if (open.admit(scalar.at, scalar.bytes, store, scalar.site.line)) return;
    }
  }
  if (plain && scalar.at.space == Space::gm) return check_global_scalar(scalar, run, use);
  if (!plain) close_windows();
  if (!plain || !is_harmless(Pipe::scalar, run, use, 1)) {
    // Most often it fetches a vector instruction's result, and only the rule of races has something to do.
    if (!plain || scalar.use != ScalarUse::load || !all_.bounds_.holds(scalar.at, scalar.bytes, 1) ||
        !all_.definedness_.is_defined(scalar.at, scalar.bytes, nullptr) ||
        all_.neighbours_.watches(scalar.at.ptr, scalar.bytes))
      return all_.check_scalar(scalar);
    const isa::Access access = {"element", scalar.at, use, 1, 0, isa::Pattern(scalar.bytes), false};
    return all_.races_.check(scalar, access, Reach::of(access, scalar.bytes));
  }
  // A load from a local memory is over at once, and nobody need know of it.
  if (store) commit(scalar, run, use, all_.order_.issue(Pipe::scalar));
}

void QuickChecker::check_global_scalar(const isa::ScalarAccess& scalar, Contiguous& run, Use use) {
  if (open_global_stores_ != 0) commit_global_stores(all_.bounds_.holder(scalar.at, scalar.bytes));
  if (!is_harmless(Pipe::scalar, run, use, 1)) return all_.check_scalar(scalar);
  const Tick tick = all_.order_.issue(Pipe::scalar);
  commit(scalar, run, use, tick);
  if (scalar.use == ScalarUse::reference) return run.region->note_reference();
  uint8_t* const next = scalar.at.ptr + scalar.bytes;
  if (use == Use::read) {
    return all_.other_cores_.consider_load_window(global_windows, scalar,
                                                  {scalar.at.ptr, next, use, scalar.at.is_raw()}, *run.region, tick);
  }

  // The stores that follow it in the allocation need no check, unless another pipe may be using those bytes. A
  // strided loop would open a window each time, so the second of two neighbours does.
  const uint32_t line = static_cast<uint32_t>(scalar.site.line) % global_stores_.size();
  GlobalStores& stores = global_stores_[line];
  if ((open_global_stores_ >> line & 1) != 0 && stores.region != run.region) return;
  const bool follows = stores.first.ptr == scalar.at.ptr;
  const isa::GlobalWindows::Stores& last = global_windows.stores[line];
  const uint64_t bytes = follows && last.next == last.end && last.key != 0
                             ? std::min(stores.window_bytes * kWindowGrowth, kMostGlobalWindowBytes)
                             : kGlobalWindowBytes;
  stores = {scalar.at + scalar.bytes, scalar.site, scalar.api, run.region, bytes};
  global_windows.stores[line] = {};
  open_global_stores_ &= ~(1U << line);
  if (!follows || !all_.other_cores_.allows_store_window()) return;
  const uint8_t* const end = std::min(next + bytes, run.region->begin + run.region->bytes);
  if (!all_.races_.is_clear(Pipe::scalar, Space::gm, {line_start(next), end + kLineBytes, use})) return;
  global_windows.stores[line] = {isa::GlobalWindows::key_of(scalar.site.line, scalar.bytes),
                                 reinterpret_cast<uintptr_t>(next), reinterpret_cast<uintptr_t>(end)};
  open_global_stores_ |= 1U << line;
  in_scalar_run_ = true;
}

// Windows

// Notes what each line has stored into the allocation as one store. Null stands for every allocation.
void QuickChecker::commit_global_stores(const Region* region) {
  for (uint32_t open = open_global_stores_; open != 0; open &= open - 1) {
    GlobalStores& stores = global_stores_[std::countr_zero(open)];
    const uint64_t bytes =
        global_windows.stores[std::countr_zero(open)].next - reinterpret_cast<uintptr_t>(stores.first.ptr);
    if (bytes == 0 || (region != nullptr && region != stores.region)) continue;
    const isa::ScalarAccess store = {
        {Kind::scalar_access, Pipe::scalar, isa::Unit::both, {}, {}, false, stores.api, stores.site},
        stores.first,
        static_cast<uint32_t>(bytes),
        ScalarUse::store,
        false};
    commit(store, {store.at, bytes, stores.region}, Use::write, all_.order_.issue(Pipe::scalar));
    stores.first = stores.first + bytes;
  }
}

// Opens the widest of a few stretches around the access in which every access of its kind would be harmless.
void QuickChecker::open_window(const isa::ScalarAccess& scalar) {
  const bool store = scalar.use == ScalarUse::store;
  isa::Window& opened = window(store, scalar.at.buffer);
  const auto try_open = [&](const uint8_t* begin, const uint8_t* end) {
    isa::Address at = scalar.at;
    at.ptr = const_cast<uint8_t*>(begin);
    at.room = static_cast<uint32_t>(end - begin);
    Contiguous run{at, at.room};
    if (!is_harmless(Pipe::scalar, run, store ? Use::write : Use::read, 1)) return false;
    opened = {begin, end, at.buffer, scalar.site.line, scalar.at.ptr, scalar.at.ptr};
    open_windows_ |= 1U << (&opened - windows);
    if (store) openers_[at.buffer % isa::Window::kPairs] = {scalar.site, scalar.api};
    return true;
  };
  const auto ahead = [&](uint64_t bytes) { return scalar.at.ptr + std::min<uint64_t>(scalar.at.room, bytes); };
  if (scalar.at.room < scalar.bytes) return;
  if (opened.begin != nullptr && opened.buffer == scalar.at.buffer) {
    const uint8_t *const begin = std::min<const uint8_t*>(opened.begin, scalar.at.ptr), *const end = opened.end;
    // A raw pointer has no declared length to stop at, so less is tried too.
    for (uint64_t growth = kWindowGrowth * (end - opened.begin); growth > 0;
         growth = growth > kWindowBytes && scalar.at.is_raw() ? growth / 2 : 0) {
      if (try_open(begin, std::max<const uint8_t*>(end, ahead(growth)))) return;
    }
  }
  if (!try_open(scalar.at.ptr, ahead(kWindowBytes))) try_open(scalar.at.ptr, ahead(isa::kBlockBytes));
}

// Notes each stretch that one line has stored through a window as one store.
void QuickChecker::commit_windows() {
  constexpr uint32_t kStoreWindows = 0xaaaaaaaa;
  for (uint32_t open = open_windows_ & kStoreWindows; open != 0; open &= open - 1) {
    isa::Window& filled = windows[std::countr_zero(open)];
    auto [site, api] = openers_[std::countr_zero(open) / 2];
    const auto note = [&](const uint8_t* begin, uint64_t bytes, int line) {
      site.line = line;
      commit({Kind::scalar_access, Pipe::scalar, {}, {}, {}, false, api, site},
             {{const_cast<uint8_t*>(begin), 0, filled.buffer, Space::ub, 0}, bytes}, Use::write,
             all_.order_.issue(Pipe::scalar));
    };
    if (filled.lowest < filled.highest) note(filled.lowest, filled.highest - filled.lowest, filled.line);
    for (uint32_t at = filled.first_mark; at < filled.marks_end;) {
      const uint32_t begin = at;
      const uint8_t mark = marks_[at];
      const uint64_t eight = mark * uint64_t{0x0101010101010101};
      while (at + 8 <= filled.marks_end && std::memcmp(&marks_[at], &eight, 8) == 0) at += 8;
      while (at < filled.marks_end && marks_[at] == mark) ++at;
      if (mark == 0) continue;
      note(all_.core_.memory[static_cast<int>(Space::ub)] + begin, at - begin,
           filled.line + isa::Window::kOwnLine - mark);
    }
    if (filled.first_mark < filled.marks_end)
      std::fill(&marks_[filled.first_mark], marks_.data() + filled.marks_end, 0);
    filled = {filled.begin, filled.end, filled.buffer, filled.line, filled.highest, filled.highest, filled.marks};
  }
}

// Any other instruction may start to use the bytes of a window.
[[gnu::noinline]] void QuickChecker::close_windows() {
  commit_windows();
  commit_global_stores(nullptr);
  for (; open_global_stores_ != 0; open_global_stores_ &= open_global_stores_ - 1)
    global_windows.stores[std::countr_zero(open_global_stores_)] = {};
  for (; open_windows_ != 0; open_windows_ &= open_windows_ - 1) windows[std::countr_zero(open_windows_)] = {};
  in_scalar_run_ = false;
}

}  // namespace ascsim::check
