#include "output/view/report/records.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "output/event/json_writer.h"
#include "output/view/party_text.h"

namespace lockblame::view {
namespace {

using boost::replace_all_copy;

std::vector<const Sum*> top_rows(const Sums& sums, const Presentation& presentation) {
  std::vector<const Sum*> rows = sums.ranked(presentation.sort);
  rows.resize(presentation.shown_of(rows.size()));
  sums.order_by_time(rows);
  return rows;
}

std::string field_name(Key key) {
  return replace_all_copy(std::string(name_of(key)), "-", "_");
}

std::string csv_numbers(const event::Wait& wait) {
  const std::string sums = fmt::format("{},{}", wait.count, wait.total.count());
  if (wait.count == 0) return sums + ",,,";
  return fmt::format("{},{},{},{}", sums, analysis::average(wait).count(), wait.max.count(),
                     wait.min.count());
}

std::string csv_stacks(const Sum& sum, const Presentation& presentation) {
  std::string fields;
  if (presentation.waiter_stacks) fields += ',' + csv_stack(frames_of(sum.heaviest().waiter));
  if (presentation.holder_stacks) fields += ',' + csv_stack(frames_of(sum.heaviest().holder));
  return fields;
}

}  // namespace

// Escapes a CSV field. A spreadsheet runs a cell that starts like a formula, even if it is quoted,
// so such a cell gets a `'` in front. A field with a semicolon is quoted too, because spreadsheets
// in some locales would split it there.
std::string csv_field(std::string text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string csv_stack(const std::vector<std::string>& frames) {
  return csv_field(fmt::to_string(fmt::join(frames, " ")));
}

std::string folded_frame(const std::string& text) {
  return replace_all_copy(text, ";", "\\x3b");
}

std::string csv_titles(const std::vector<Key>& keys) {
  std::string text;
  for (const Key key : keys) text += field_name(key) + ',';
  return text;
}

std::string csv_cells(const std::vector<Cell>& cells) {
  std::string text;
  for (const Cell& each : cells) text += csv_field(each.text) + ',';
  return text;
}

void write_cells(event::JsonWriter& writer, const std::vector<Key>& keys,
                 const std::vector<Cell>& cells) {
  for (std::size_t i = 0; i < keys.size(); ++i) writer.always(field_name(keys[i]), cells[i].text);
}

std::string csv(const Sums& sums, const Presentation& presentation) {
  std::string out =
      fmt::format("{}count,total_ns,avg_ns,max_ns,min_ns{}{}\n", csv_titles(sums.keys()),
                  presentation.waiter_stacks ? ",waiter_stack" : "",
                  presentation.holder_stacks ? ",holder_stack" : "");
  for (const Sum* row : top_rows(sums, presentation)) {
    out += fmt::format("{}{}{}\n", csv_cells(row->cells), csv_numbers(row->wait),
                       csv_stacks(*row, presentation));
  }
  return out;
}

std::string json_lines(const Sums& sums, const Presentation& presentation) {
  std::string out;
  for (const Sum* row : top_rows(sums, presentation)) {
    event::JsonWriter::Json object;
    event::JsonWriter writer(object, {});
    write_cells(writer, sums.keys(), row->cells);
    writer.always("wait", row->wait);
    writer.optional("hold", row->hold);
    if (presentation.waiter_stacks) writer.stack("waiter_stack", frames_of(row->heaviest().waiter));
    if (presentation.holder_stacks) writer.stack("holder_stack", frames_of(row->heaviest().holder));
    out += object.dump() + '\n';
  }
  return out;
}

std::string folded(const Sums& sums, const Presentation& presentation) {
  std::string out;
  for (const Sum* row : top_rows(sums, presentation)) {
    std::vector<std::string> frames;
    for (std::size_t i = 0; i < row->cells.size(); ++i) {
      const Key key = sums.keys()[i];
      const bool is_stack = key == Key::kStack || key == Key::kHolderStack;
      frames.push_back(is_stack ? row->cells[i].text : folded_frame(row->cells[i].text));
    }
    out += fmt::format("{} {}\n", fmt::join(frames, ";"), row->wait.total.count());
  }
  return out;
}

}  // namespace lockblame::view
