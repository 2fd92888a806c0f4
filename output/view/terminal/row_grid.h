// The ranked rows as `report` and `top` both show them.
#pragma once

#include <span>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/terminal/grid.h"

namespace lockblame::view {

std::vector<Column> key_columns(const std::vector<Key>& keys);
std::vector<Span> key_cells(const std::vector<Key>& keys, const Sum& row);

// Shares are of `total`. The column that the rows are sorted by stays however narrow it gets.
Grid row_grid(const std::vector<Key>& keys, std::span<const Sum* const> rows, event::Nanos total,
              Sort sort);

}  // namespace lockblame::view
