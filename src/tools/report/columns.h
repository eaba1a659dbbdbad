// The vendor's CSV tables: their columns, and what each figure means in terms of a Load.
#pragma once

#include <set>
#include <span>

#include "tools/report/summary.h"

namespace ascsim::report {

// Quoted where needed, and never a formula to a spreadsheet.
std::string csv_text(std::string_view text);
std::string csv_number(double value);

// The line of data/report/columns.txt for this table and architecture.
std::string_view header_of(std::string_view table, uint32_t arch = 0);

// A column's name without "aic_" or "aiv_". Empty if the model has no such figure.
std::optional<double> figure_of(std::string_view name, const Load& load, isa::Unit unit, uint32_t clock_mhz);

// Writes tables, and remembers the columns that nothing could fill.
class Tables {
 public:
  using Cell = std::optional<std::string>;

  // A line with cell(column) for each column of the header, and 0 where that is empty.
  std::string row(std::string_view header, const std::function<Cell(std::string_view column)>& cell);

  // predictions.txt
  OutputFile note(std::span<const ProfiledLaunch> launches, std::string_view remarks) const;

 private:
  std::set<std::string_view> not_modelled_;
};

}  // namespace ascsim::report
