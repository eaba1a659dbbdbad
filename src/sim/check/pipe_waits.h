// What each pipe of a core knows of other cores. On dav-3510 a cross-core wait may hold up one pipe, and the others
// learn what it brought only through that pipe's later flags.
#pragma once

#include "sim/check/core_order.h"

namespace ascsim::check {

class PipeWaits {
 public:
  explicit PipeWaits(PipeOrder& order) : order_(order) {}

  // `common` is what every pipe knows. It takes over from old waits, which may hide a race but invents none.
  void add(Pipe pipe, const Knowledge& learned, Knowledge& common);
  // Brings what the pipe's next instruction knows up to date. True if that has changed.
  bool update(Pipe pipe, const Knowledge& common);
  const Knowledge& known(Pipe pipe) const { return views_[index_of(pipe)].knowledge; }

 private:
  struct Wait {
    Tick tick;
    Knowledge knowledge;  // With that of the pipe's earlier waits.
  };
  struct View {
    std::vector<Wait> waits;  // The latest, in order.
    Knowledge knowledge;
    Knowledge common;                      // As it was when `knowledge` took it in.
    std::array<Tick, isa::kPipes> seen{};  // The last wait of each pipe that it has taken in.
  };
  static int index_of(Pipe pipe) { return static_cast<int>(pipe == Pipe::all ? Pipe::scalar : pipe); }

  PipeOrder& order_;
  std::array<View, isa::kPipes> views_;
};

}  // namespace ascsim::check
