#include "sim/check/data_cache.h"

#include <algorithm>
#include <limits>

#include "sim/check/constraints.h"

namespace ascsim::check {
namespace {

constexpr size_t kGenerationLines = 1024;
constexpr Tick kNever = std::numeric_limits<Tick>::infinity();

// A bit for each byte of the line that lies in the range. At least one does.
uint64_t bytes_of(const uint8_t* line, const uint8_t* begin, const uint8_t* end) {
  const uint64_t from = std::max(begin, line) - line, to = std::min(end, line + kLineBytes) - line;
  return ~uint64_t{0} >> (kLineBytes - (to - from)) << from;
}

}  // namespace

uint16_t& DataCache::Generation::slot_of(const uint8_t* begin) {
  size_t slot = reinterpret_cast<uintptr_t>(begin) * 0x9e3779b97f4a7c15 >> 48;
  while (slots_[slot &= slots_.size() - 1] != 0 && lines[slots_[slot] - 1].begin != begin) ++slot;
  return slots_[slot];
}

DataCache::Line& DataCache::Generation::add(Line line) {
  if (4 * lines.size() >= slots_.size()) {
    slots_.assign(std::max<size_t>(16, 4 * slots_.size()), 0);
    for (size_t i = 0; i < lines.size(); ++i) slot_of(lines[i].begin) = static_cast<uint16_t>(i + 1);
  }
  slot_of(line.begin) = static_cast<uint16_t>(lines.size() + 1);
  return lines.emplace_back(std::move(line));
}

void DataCache::Generation::clear() {
  if (lines.size() < kGenerationLines) slots_.clear();
  std::ranges::fill(slots_, 0);
  lines.clear();
}

DataCache::Line* DataCache::find(const uint8_t* begin) {
  Line* line = young_.find(begin);
  if (line == nullptr) line = old_.find(begin);
  return line != nullptr && line->present ? line : nullptr;
}

DataCache::Line& DataCache::fetch(const uint8_t* begin, bool raw, const Knowledge& now) {
  Line* line = young_.find(begin);
  if (line == nullptr) {
    Line used = {begin};
    if (Line* const earlier = old_.find(begin)) std::swap(used, *earlier);
    if (young_.lines.size() == kGenerationLines) {
      std::swap(young_, old_);
      young_.clear();
    }
    line = &young_.add(std::move(used));
  }
  if (line->present) return *line;
  line->present = true;
  line->fetched = now;
  if (const Touch* const store = races_.store_under_way(begin, kLineBytes, raw)) {
    for (uint64_t i = 0; i < kLineBytes; ++i)
      line->stale |= uint64_t{intersect(begin + i, isa::Pattern(1), store->begin, store->pattern)} << i;
    has_been_stale_ = true;
    line->overwriter = store->site;
    line->overwriter_api = store->api;
  }
  return *line;
}

const Knowledge& DataCache::access(const isa::Record& record, const Reach& reach, const Region& region,
                                   const Knowledge& now) {
  const bool store = isa::writes(reach.use);
  held_regions_ |= bit_of(region);
  const uint8_t* begin = line_start(reach.begin);
  // The end of a long run pushes out all that comes before it.
  constexpr uint64_t kGenerationBytes = kGenerationLines * kLineBytes;
  if (const uint64_t generations = reach.extent() / kGenerationBytes;
      generations > 2 && !has_been_stale_ && races_.store_under_way(reach.begin, reach.extent(), reach.raw) == nullptr)
    begin += (generations - 2) * kGenerationBytes;
  for (;; begin += kLineBytes) {
    Line& line = fetch(begin, reach.raw, now);
    if (ASCSIM_UNLIKELY(line.stale != 0) && (store || (line.stale & bytes_of(begin, reach.begin, reach.end)) != 0))
      report_stale(record, store, line);
    if (store) {
      has_stored_ = true;
      dirty_regions_ |= bit_of(region);
      line.dirty |= bytes_of(begin, reach.begin, reach.end);
      assign(line.store, record.site);
      line.store_api = record.api;
    }
    if (begin + kLineBytes >= reach.end) return line.fetched;
  }
}

void DataCache::load_all(const isa::Record& record, const Scattered& reads, const Region& region,
                         const Knowledge& now) {
  std::vector<const uint8_t*> lines;
  reads.for_each_marked([&](const uint8_t* begin, const uint8_t* end) {
    for (const uint8_t* line = line_start(begin); line < end && lines.size() <= kGenerationLines; line += kLineBytes) {
      if (lines.empty() || lines.back() != line) lines.push_back(line);
    }
  });
  if (lines.size() > kGenerationLines) {
    young_.clear();
    old_.clear();
    return;
  }
  for (const uint8_t* line : lines) access(record, {line, line + 1, isa::Use::read}, region, now);
}

void DataCache::report_stale(const isa::Record& record, bool store, const Line& line) {
  reporter_.add(Rule::core_race, Severity::error, record.site, line.overwriter, [&] {
    return Message{
        store ? fmt::format("{} stores into a 64-byte line that the data cache may hold from before {} wrote to it; "
                            "the whole line is written back, so those values may be lost",
                            record.api, line.overwriter_api)
              : fmt::format("{} may get an old value: the data cache holds its 64-byte line from before {} wrote to it",
                            record.api, line.overwriter_api),
        {{line.overwriter, fmt::format("that {} is here", line.overwriter_api)},
         {{}, "wait for it to end, and then call DataCacheCleanAndInvalid"}}};
  });
}

void DataCache::check_past(const isa::Record& record, const Reach& reach) {
  (reach.strided != nullptr ? *reach.strided : isa::Pattern(reach.extent()))
      .for_each_run([&](uint64_t offset, uint64_t bytes) {
        const uint8_t *const begin = reach.begin + offset, *const end = begin + bytes;
        const auto check = [&](Line& line) { check_past(record, reach.use, line, bytes_of(line.begin, begin, end)); };
        if (bytes / kLineBytes <= young_.lines.size() + old_.lines.size()) {
          for (const uint8_t* at = line_start(begin); at < end; at += kLineBytes) {
            if (Line* const line = find(at)) check(*line);
          }
          return;
        }
        for (Generation* const generation : {&old_, &young_}) {
          for (Line& line : generation->lines) {
            if (line.present && line.begin < end && begin < line.begin + kLineBytes) check(line);
          }
        }
      });
}

void DataCache::check_past(const isa::Record& record, isa::Use use, Line& line, uint64_t bytes) {
  const bool write = isa::writes(use);
  if (write && line.dirty == 0) {
    has_been_stale_ = true;
    line.stale |= bytes;
    line.overwriter = record.site;
    line.overwriter_api = record.api;
  }
  if ((line.dirty & (write ? ~uint64_t{0} : bytes)) == 0) return;
  reporter_.add(write ? Rule::core_race : Rule::pipe_race, Severity::error, record.site, line.store, [&] {
    return Message{
        write ? fmt::format("{} writes into a 64-byte line that {} has changed in the data cache; the whole line is "
                            "written back later, so these values may be lost",
                            record.api, line.store_api)
              : fmt::format("{} reads global memory, and what {} stored there may still be in the data cache",
                            record.api, line.store_api),
        {{line.store, fmt::format("that {} is here", line.store_api)},
         {{}, "call DataCacheCleanAndInvalid between the two; SINGLE_CACHE_LINE covers only 64 bytes"}}};
  });
}

void DataCache::renew(const uint8_t* at, const Knowledge& now) {
  if (Line* const line = find(line_start(at))) line->fetched = now;
}

void DataCache::expect_clean(const isa::Record& record) {
  for (const Generation* generation : {&young_, &old_}) {
    for (const Line& line : generation->lines) {
      if (line.dirty == 0) continue;
      return reporter_.error(Rule::unwritten_output, record.site, [&] {
        return Message{fmt::format("{} drops a store that may be only in the data cache", record.api),
                       {{line.store, "that store is here"}, {{}, "write it back first, or call asc_dcci_entire_all"}}};
      });
    }
  }
}

void DataCache::flush(const uint8_t* at, Tick number) {
  if (at == nullptr) {
    young_.clear();
    old_.clear();
    held_regions_ = dirty_regions_ = 0;
  } else if (Line* const line = find(line_start(at))) {
    *line = {line->begin};
  }
  if (!has_stored_) return;
  std::vector<Tick>& numbers = at == nullptr ? whole_flushes_ : line_flushes_[line_start(at)];
  if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
}

Tick DataCache::write_back_of(const uint8_t* line, Tick earliest) const {
  const auto first_in = [&](const std::vector<Tick>& numbers) {
    const auto found = std::ranges::lower_bound(numbers, earliest);
    return found != numbers.end() ? *found : kNever;
  };
  const auto own = line_flushes_.find(line);
  return std::min(first_in(whole_flushes_), own != line_flushes_.end() ? first_in(own->second) : kNever);
}

void DataCache::place_write_backs(std::vector<GlobalTouch>& touches) const {
  if (line_flushes_.empty()) return;
  struct Part {
    const uint8_t *begin, *end;
    Tick write_back;
  };
  std::vector<Part> parts;
  for (size_t i = 0, count = touches.size(); i < count; ++i) {
    if (touches[i].write_back == 0) continue;
    const GlobalTouch whole = touches[i];
    parts.clear();
    whole.pattern.for_each_run([&](uint64_t offset, uint64_t bytes) {
      for (const uint8_t *at = whole.begin + offset, *const end = at + bytes; at < end; at = parts.back().end) {
        const Tick write_back = write_back_of(line_start(at), whole.write_back);
        if (parts.empty() || parts.back().end != at || parts.back().write_back != write_back)
          parts.push_back({at, at, write_back});
        parts.back().end = std::min(end, line_start(at) + kLineBytes);
      }
    });
    touches[i].write_back = parts[0].write_back;
    if (std::ranges::count(parts, parts[0].write_back, &Part::write_back) == std::ssize(parts)) continue;
    for (const Part& part : parts) {
      GlobalTouch& touch = &part == parts.data() ? touches[i] : touches.emplace_back(whole);
      touch.begin = touch.last_step = part.begin;
      touch.end = part.end;
      touch.pattern = isa::Pattern(part.end - part.begin);
      touch.write_back = part.write_back;
    }
  }
}

}  // namespace ascsim::check
