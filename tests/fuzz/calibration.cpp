// What `ascsim calibrate` reads: the vendor's tables of measured times, and users' cost files.
#include "harness.h"
#include "sim/timing/costs.h"
#include "tools/calibrate/tables.h"

namespace ascsim::fuzz {

void try_input(std::string_view input) {
  const std::string file = saved("input", input);
  if (contains(input, "{")) {
    accepts<Error>(file, [&] { timing::costs_of(2201, file); });
    return;
  }
  accepts<Error>(file, [&] {
    for (const calibrate::Row& row : calibrate::read_csv(file))
      require(row.positive("Task Duration(us)") > 0, "a measured time is positive", row.text("Op Name"));
  });
}

}  // namespace ascsim::fuzz
