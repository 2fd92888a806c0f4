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

// The "folded stacks" format of flame-graph tools. Each column that the waits are grouped by, such
// as the waiter, becomes a frame. Key::kStack and Key::kHolderStack add all the frames of their
// stack.
std::string folded(const Sums& sums, const Presentation& presentation);

std::string csv_field(std::string text);
std::string csv_stack(const std::vector<std::string>& frames);
std::string folded_frame(const std::string& text);

// These write the columns that a record is grouped by, or their titles. In CSV each is followed by
// a comma.
std::string csv_titles(const std::vector<Key>& keys);
std::string csv_cells(const std::vector<Cell>& cells);
void write_cells(event::JsonWriter& writer, const std::vector<Key>& keys,
                 const std::vector<Cell>& cells);

}  // namespace lockblame::view
