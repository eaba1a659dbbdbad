// What only graphs use: prototypes by REG_OP, and the plugins that translate a framework's operators. Projects compile
// these, and ascsim runs none of it. The members of Operator have no definitions, so a program that calls one does not
// link.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ascsim/host/graph/ascend_string.h"
#include "ascsim/host/graph/tensor.h"

namespace google {
namespace protobuf {
class Message;
}
}  // namespace google

namespace ge {

class Operator {
 public:
  std::string GetName() const;
  graphStatus GetName(AscendString& name) const;
  template <typename Name, typename Value>
  graphStatus GetAttr(const Name& name, Value& value) const;
  template <typename Name, typename Value>
  Operator& SetAttr(const Name& name, const Value& value);
};

}  // namespace ge

namespace ascsim {
namespace host {

// Takes any chain of the calls below, and keeps nothing.
struct Unregistered {
  const Unregistered& ascsim_more() const { return *this; }
#define ASCSIM_UNREGISTERED(Name)                   \
  template <typename Argument = int>                \
  const Unregistered& Name(const Argument&) const { \
    return *this;                                   \
  }
  ASCSIM_UNREGISTERED(FrameworkType)
  ASCSIM_UNREGISTERED(ImplyType)
  ASCSIM_UNREGISTERED(OriginOpType)
  ASCSIM_UNREGISTERED(ParseParamsFn)
  ASCSIM_UNREGISTERED(ParseParamsByOperatorFn)
  ASCSIM_UNREGISTERED(ParseOpToGraphFn)
#undef ASCSIM_UNREGISTERED
  const Unregistered& OriginOpType(std::initializer_list<ge::AscendString>) const { return *this; }
};

}  // namespace host
}  // namespace ascsim

#define ASCSIM_UNREGISTERED_AS(number) ASCSIM_UNREGISTERED_NAMED(number)
#define ASCSIM_UNREGISTERED_NAMED(number)                                                          \
  __attribute__((unused)) static const ::ascsim::host::Unregistered ascsim_unregistered_##number = \
      ::ascsim::host::Unregistered()
