// The output formats for programs. Each row is one line, and times are exact nanoseconds.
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

// The folded format of flame-graph tools, with each cell as a frame. A cell of Key::kStack or
// Key::kHolderStack adds all the frames of its stack.
std::string folded(const Sums& sums, const Presentation& presentation);

std::string csv_field(std::string text);
std::string csv_stack(const std::vector<std::string>& frames);
std::string folded_frame(const std::string& text);

// These write the key columns of a record, or their titles. In CSV each is followed by a comma.
std::string csv_titles(const std::vector<Key>& keys);
std::string csv_cells(const std::vector<Cell>& cells);
void write_cells(event::JsonWriter& writer, const std::vector<Key>& keys,
                 const std::vector<Cell>& cells);

}  // namespace lockblame::view
