// The formats for programs: a row a line, in exact nanoseconds.
#pragma once

#include <string>
#include <vector>

#include "output/view/report/presentation.h"
#include "output/view/summary/tally.h"

namespace lockblame::event {
class JsonWriter;
}

namespace lockblame::view {

std::string csv(const Tally& tally, const Presentation& presentation);
std::string json_lines(const Tally& tally, const Presentation& presentation);

// For flame-graph tools: the cells as frames. Stacks are cells, of Key::kStack or kHolderStack.
std::string folded(const Tally& tally, const Presentation& presentation);

std::string csv_field(std::string text);
std::string folded_frame(const std::string& text);

// The parts of a record that name its row. In CSV each ends with its separator.
std::string csv_titles(const std::vector<Key>& keys);
std::string csv_cells(const std::vector<std::string>& cells);
void write_cells(event::JsonWriter& writer, const std::vector<Key>& keys,
                 const std::vector<std::string>& cells);

}  // namespace lockblame::view
