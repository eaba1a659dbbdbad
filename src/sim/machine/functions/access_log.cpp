#include "sim/machine/functions/access_log.h"

#include <algorithm>
#include <span>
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
