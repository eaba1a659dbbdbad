// The expected outputs, from NumPy. python/ascsim/reference.py is the other end.
#pragma once

#include "driver/python.h"
#include "operator/test/elements.h"

namespace ascsim::op {

struct Reference {
  std::string text;     // An expression, or FILE.py:FUNCTION. Empty for none.
  bool msopst = false;  // The function takes a dict for every tensor.
};

struct Expected {
  HostCall call;      // Its outputs have the reference's shapes. Those that it does not give have no data.
  std::string error;  // The exception that it raised for these inputs, if any.
};

// One Python process, started when first needed: $ASCSIM_PYTHON, or else python3.
class ReferenceServer {
 public:
  // Lets Python load NumPy while the caller does something else.
  void start();
  // The inputs hold data. Throws Error if the reference can work for no inputs, hangs, or takes Python down.
  Expected evaluate(const Reference& reference, const Prototype& prototype, const Call& call, double seconds);

 private:
  [[noreturn]] void fail();
  void send(const void* data, uint64_t bytes);
  void receive(void* data, uint64_t bytes);
  std::string receive_header();

  driver::PythonProcess python_;
  double seconds_ = 0;
};

}  // namespace ascsim::op
