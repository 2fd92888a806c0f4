// The formats for programs: a row a line, in exact nanoseconds.
#pragma once

#include <string>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::event {
class JsonWriter;
}

namespace lockblame::view {

std::string csv(const Sums& sums, const Presentation& presentation);
std::string json_lines(const Sums& sums, const Presentation& presentation);

// For flame-graph tools: the cells as frames. Stacks are cells, of Key::kStack or kHolderStack.
std::string folded(const Sums& sums, const Presentation& presentation);

std::string csv_field(std::string text);
std::string csv_stack(const std::vector<std::string>& frames);
std::string folded_frame(const std::string& text);

// The parts of a record that name its row. In CSV each ends with its separator.
std::string csv_titles(const std::vector<Key>& keys);
std::string csv_cells(const std::vector<Cell>& cells);
void write_cells(event::JsonWriter& writer, const std::vector<Key>& keys,
                 const std::vector<Cell>& cells);

}  // namespace lockblame::view
