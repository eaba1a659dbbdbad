// How the commonest calls reach a listener without a record, on Path::abridged.
#pragma once

#include <algorithm>

#include "ascsim/isa/listener.h"
#include "ascsim/isa/map.h"

namespace ascsim::isa {

// The count form of an element-wise instruction, short of a whole Map.
struct PlainMap : Record {
  Address dst, a, b;  // A source that is no tensor has a null pointer.
  MapRun run;
};
// Executes it, unless the path or the operands need a whole Map. Then it returns false.
bool try_issue(const PlainMap& call);

class Shortcuts : public BlockListener {
 public:
  // The steps of a queue. Each returns what its API does, true or `buffer`, so that the API can end in a jump here.
  virtual bool queue_set(Site site, uint32_t token, Pipe from) = 0;
  virtual Address queue_waited(const Address& buffer, uint32_t token, Pipe to) = 0;
  // `to` waits for the token, unless it is Pipe::all, and then the buffer is handed out.
  virtual Address queue_allocated(const Address& buffer, uint32_t token, Pipe to) = 0;
  // True if the listener has taken it in, and needs no Map.
  virtual bool admit(const PlainMap& map) = 0;

  Window& window(bool store, uint16_t buffer) { return windows[Window::index_of(store, buffer)]; }
  GlobalWindows global_windows;
  Window windows[2 * Window::kPairs];
};

}  // namespace ascsim::isa
