// The expected outputs, from NumPy. python/ascsim/reference.py is the other end.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/process/python.h"
#include "tools/test/elements.h"

namespace ascsim::test {

struct Reference {
  std::string text;     // An expression, or FILE.py:FUNCTION. Empty for none.
  bool msopst = false;  // The function takes a dict for every tensor.
};

struct Expected {
  HostCall call;      // Its outputs have the reference's shapes. Those that it does not give have no data.
  std::string error;  // The exception that it raised for these inputs, if any.
  bool divides_by_zero = false;
  bool overflows = false;          // On the way to its result, or in a cast to an integer.
  bool too_large = false;          // The error is that.
  bool precise_near_zero = false;  // It calls expm1 or log1p.
};

// What a case is about, as far as it bears on the leeway.
struct Demands {
  bool unusual = false;  // An input has another kind of values than the ordinary.
  bool ties = false;     // The inputs are meant exactly, so a result may not fall on the other side of a jump.
  bool rounds = true;    // The tolerance allows for rounding at all.
};

// One Python process, started when first needed: $ASCSIM_PYTHON, or else python3.
class ReferenceServer {
 public:
  // Lets Python load NumPy while the caller does something else.
  void start();
  // The inputs hold data. Throws Error if the reference can work for no inputs, hangs, or takes Python down.
  // With `most_elements`, that bounds each output, and the memory that it may take is bounded too.
  Expected evaluate(const Reference& reference, const op::Prototype& prototype, const op::Call& call, double seconds,
                    int64_t most_elements = 0);
  // Evaluates it again, in double precision and on nudged inputs. Each output becomes a tensor of doubles with the two
  // rows of a Leeway: see compare.h.
  Expected leeway(const Reference& reference, const op::Prototype& prototype, const op::Call& call,
                  const Demands& demands, double seconds);

 private:
  Expected exchange(const Reference& reference, const nlohmann::json& request, const op::Call& call, double seconds);
  [[noreturn]] void fail();
  void send(const void* data, uint64_t bytes);
  void receive(void* data, uint64_t bytes);
  std::string receive_header();

  std::optional<process::PythonProcess> python_;
  double seconds_ = 0;
};

}  // namespace ascsim::test
