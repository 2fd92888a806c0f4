#include "output/view/report/list.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

namespace lockblame::view {

std::string list_for_people(const List& list, const Runs& runs, std::string_view format,
                            const Presentation& presentation) {
  const Terminal terminal = format == "html" ? Terminal() : presentation.terminal;
  Lines lines;
  const auto say = [&](const std::vector<std::string>& sentences, Style style) {
    for (const std::string& each : sentences) append(lines, wrap({each, style}, terminal.width));
  };
  if (list.grid.rows.empty()) say(list.if_empty, Style::kPlain);
  if (!list.grid.rows.empty()) lines = lay_out(list.grid, terminal.width);
  lines.emplace_back();
  say({scope_sentence(runs)}, Style::kFaint);
  say(presentation.notes, Style::kWarning);
  say(warnings(runs), Style::kWarning);
  std::string text = print(lines, terminal);
  if (format != "html") return text;
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>lockblame: {}</title>\n"
      "<pre>{}</pre>\n",
      list.title, text);
}

}  // namespace lockblame::view
