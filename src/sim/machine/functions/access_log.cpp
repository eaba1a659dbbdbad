#include "sim/machine/functions/access_log.h"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>
#include <utility>

namespace ascsim::machine {
namespace {

bool is_same_shape(const isa::Pattern& a, const isa::Pattern& b) {
  const auto is_same = [](isa::Pattern::Loop x, isa::Pattern::Loop y) {
    return x.count == y.count && x.stride == y.stride;
  };
  return a.bytes == b.bytes && std::equal(a.loops, a.loops + a.depth, b.loops, b.loops + b.depth, is_same);
}

// Threads run one after another, so the loop over them comes out last though its stride is the least.
isa::Pattern coalesced(isa::Pattern nested) {
  const std::span loops(nested.loops, nested.depth);
  for (auto loop = loops.begin(); loop != loops.end(); ++loop)
    std::iter_swap(loop, std::ranges::min_element(loop, loops.end(), {}, &isa::Pattern::Loop::stride));
  isa::Pattern result(nested.bytes);
  for (const auto& [count, stride] : loops) result.repeat(count, stride);
  return result;
}

}  // namespace

void Series::add(const isa::ThreadWalk& walk) {
  const auto add_thread = [&](uint64_t thread, uint32_t accesses) {
    for (uint32_t i = 0; i < accesses; ++i) add(walk.first + thread * walk.stride + i * walk.step, walk.bytes);
  };
  const uint32_t whole = walk.count / walk.per_thread;
  for (uint32_t thread = 0; thread < whole; ++thread) {
    if (thread < 2 || !std::has_single_bit(thread)) {
      add_thread(thread, walk.per_thread);
      continue;
    }
    const auto [begin, end, levels, pieces] = std::tuple(begin_, end_, levels_, pieces_.size());
    add_thread(thread, walk.per_thread);
    if (pieces == pieces_.size() && repeat_change(begin, end, levels, walk.stride, whole - thread - 1)) break;
  }
  add_thread(whole, walk.count % walk.per_thread);
}

// A thread has changed the state from the one given. If some parts only moved on by `stride`, and the next one took in
// what they left behind, then each further thread does the same.
bool Series::repeat_change(const uint8_t* begin, const uint8_t* end, const Levels& before, uint64_t stride,
                           uint64_t times) {
  if (end_ != end + stride || (begin_ != begin && begin_ != begin + stride)) return false;
  const auto is_alike = [&](size_t level, uint64_t distance) {
    const Level &now = levels_[level], &then = before[level];
    return now.count != 0 && then.count != 0 && now.piece.first == then.piece.first + distance &&
           now.stride == then.stride && is_same_shape(now.piece.pattern, then.piece.pattern);
  };
  if (begin_ != begin) {
    size_t level = 0;
    while (level < levels_.size() && is_alike(level, stride) && levels_[level].count == before[level].count) ++level;
    if (level == levels_.size() || !is_alike(level, 0)) return false;
    const uint64_t growth = levels_[level].count - before[level].count;
    if (growth * levels_[level].stride != stride) return false;
    levels_[level].count += times * growth;
    while (level-- > 0) levels_[level].piece.first += times * stride;
    begin_ += times * stride;
  }
  end_ += times * stride;
  return true;
}

void Series::end_run() {
  if (begin_ != end_) push(0, {begin_, isa::Pattern(end_ - begin_ - slack_)});
  begin_ = end_ = nullptr;
}

void Series::push(size_t level, const Piece& piece) {
  if (level == levels_.size()) return pieces_.push_back({piece.first, coalesced(piece.pattern)});
  Level& open = levels_[level];
  if (open.count != 0 && is_same_shape(open.piece.pattern, piece.pattern)) {
    if (piece.first == open.piece.first) return;
    if (open.count == 1 && piece.first > open.piece.first) open.stride = piece.first - open.piece.first;
    if (piece.first == open.piece.first + open.count * open.stride) {
      ++open.count;
      return;
    }
  }
  close(level);
  open = {piece, 1, 0};
}

void Series::close(size_t level) {
  auto& [piece, count, stride] = levels_[level];
  if (count > 1) piece.pattern.loops[piece.pattern.depth++] = {count, stride};
  if (std::exchange(count, 0) != 0) push(level + 1, piece);
}

void Series::close_all() {
  end_run();
  for (size_t level = 0; level < levels_.size(); ++level) close(level);
}

std::vector<Series::Piece> Series::take() {
  close_all();
  // Accesses in no order leave many short pieces, which often cover a few long runs.
  constexpr size_t kFewPieces = 16, kFewRuns = 16;
  if (pieces_.size() > kFewPieces) {
    std::vector<std::pair<const uint8_t*, uint64_t>> runs;
    std::erase_if(pieces_, [&](const Piece& piece) {
      uint64_t count = 1;
      for (uint32_t i = 0; i < piece.pattern.depth; ++i) count *= piece.pattern.loops[i].count;
      if (count > kFewRuns) return false;
      piece.pattern.for_each_run(
          [&](uint64_t offset, uint64_t bytes) { runs.emplace_back(piece.first + offset, bytes); });
      return true;
    });
    std::ranges::sort(runs);
    for (const auto& [at, bytes] : runs) {
      const uint8_t* const fresh = std::max(at, end_);
      if (fresh < at + bytes) add(fresh, at + bytes - fresh);
    }
    close_all();
  }
  return std::exchange(pieces_, {});
}

Series& AccessLog::find(uintptr_t key, const isa::Source& source, isa::Use use) {
  const auto found = std::ranges::find_if(series_, [&](const Series& one) { return one.key == key && one.use == use; });
  return found != series_.end() ? *found : series_.emplace_back(key, source, use);
}

void AccessLog::clear() {
  if (series_.empty()) return;
  recent_ = {};
  series_.clear();
}

}  // namespace ascsim::machine
