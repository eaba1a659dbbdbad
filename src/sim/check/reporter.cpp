#include "sim/check/reporter.h"

namespace ascsim::check {

Reporter::~Reporter() {
  for (Entry& entry : entries_) findings::add(std::move(entry.finding));
}

void Reporter::keep(Rule rule, Severity severity, Site site, Site other, Message message) {
  entries_.push_back({site,
                      other,
                      {rule, severity, site.file != nullptr ? site : kernel_.site, std::move(message.text),
                       std::move(message.notes), kernel_.name, isa::name_of(core_), isa::rank_of(core_)}});
}

}  // namespace ascsim::check
