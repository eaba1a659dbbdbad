// The JSON files that users write: prototypes and test cases.
#include "harness.h"
#include "operator/gen/prototype_file.h"
#include "operator/gen/starter.h"
#include "operator/json/json_file.h"
#include "operator/test/case_file.h"

namespace ascsim::fuzz {

void try_input(std::string_view input) {
  static const op::Project project(ASCSIM_TESTS_DIR "/operator/project");
  const std::string file = saved("input.json", input);
  if (!accepts<op::Error>(file, [&] { op::read_json_file(file); })) return;

  accepts<op::Error>(file, [&] {
    for (const op::Prototype& prototype : op::read_prototypes(file)) {
      require(prototype.name.find_first_of("/. ") == std::string::npos, "a name is safe for a file", prototype.name);
      op::starter_code(prototype);
    }
  });
  accepts<op::Error>(file, [&] {
    for (const auto& [op, test_case] : op::read_case_file(file, project, {}).cases) {
      const op::Call& call = test_case.call;
      require(call.inputs.size() == op->prototype().inputs.size() && test_case.fills.size() == call.inputs.size() &&
                  call.outputs.size() == op->prototype().outputs.size(),
              "a case has the operator's parameters");
    }
  });
}

}  // namespace ascsim::fuzz
