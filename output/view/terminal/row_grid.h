// The ranked rows as `report` and `top` both show them.
#pragma once

#include <span>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/terminal/grid.h"

namespace lockblame::view {

std::vector<Column> key_columns(const std::vector<Key>& keys);
std::vector<Span> key_cells(const std::vector<Key>& keys, const Sum& row);

// Each row's share is its part of `total`. The column that the rows are sorted by is never dropped,
// however narrow the terminal is.
Grid row_grid(const std::vector<Key>& keys, std::span<const Sum* const> rows, event::Nanos total,
              Sort sort);

}  // namespace lockblame::view
