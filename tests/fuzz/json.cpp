// The JSON files that users write: prototypes and test cases.
#include "base/json/value.h"
#include "harness.h"
#include "tools/gen/prototype_file.h"
#include "tools/gen/starter.h"
#include "tools/test/case_file.h"

namespace ascsim::fuzz {

void try_input(std::string_view input) {
  static const op::Project project(ASCSIM_TESTS_DIR "/project/fixture");
  const std::string file = saved("input.json", input);
  if (!accepts<Error>(file, [&] { read_json_file(file); })) return;

  accepts<Error>(file, [&] {
    for (const op::Prototype& prototype : gen::read_prototypes(file)) {
      require(prototype.name.find_first_of("/. ") == std::string::npos, "a name is safe for a file", prototype.name);
      gen::starter_code(prototype, "elements");
    }
  });
  accepts<Error>(file, [&] {
    for (const auto& [op, test_case] : test::read_case_file(file, project, {}).cases) {
      const op::Call& call = test_case.call;
      require(call.inputs.size() == op->prototype().inputs.size() && test_case.fills.size() == call.inputs.size() &&
                  call.outputs.size() == op->prototype().outputs.size(),
              "a case has the operator's parameters");
    }
  });
}

}  // namespace ascsim::fuzz
