#include "sim/check/reporter.h"

namespace ascsim::check {

Reporter::~Reporter() {
  for (Entry& entry : entries_) findings::add(std::move(entry.finding));
}

findings::Finding Reporter::finding_of(Rule rule, Severity severity, Site site, Message message) const {
  findings::Location location = site.file != nullptr ? site : findings::calling_user_line();
  if (location.file.empty()) location = kernel_.site;
  return {rule,
          severity,
          std::move(location),
          std::move(message.text),
          std::move(message.notes),
          kernel_.name,
          isa::name_of(core_),
          isa::rank_of(core_)};
}

void Reporter::keep(Rule rule, Severity severity, Site site, Site other, Message message) {
  entries_.push_back({site, other, finding_of(rule, severity, site, std::move(message))});
  if (kernel_.announces_pointers) findings::note_callers(entries_.back().finding);
}

}  // namespace ascsim::check
