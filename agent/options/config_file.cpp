#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "agent/options/nearest.h"
#include "agent/options/settings.h"

namespace lockblame::agent {
namespace {

// A limit on the config file's size. It also keeps deeply nested input from overflowing the stack
// in toml++.
constexpr std::size_t kMostBytes = 32UL * 1024;

const Option& option_for(const OptionTable& table, std::string_view key, const std::string& place) {
  std::vector<std::string> keys;
  for (const auto& option : table) {
    if (!option.has_variable || option.name == "config") continue;
    if (option.name == key) return option;
    keys.push_back(option.name);
  }
  throw std::invalid_argument(
      fmt::format("{}: unknown key '{}'{}", place, key,
                  suggestion(key, keys, "the keys are the options of lockblame run", "'")));
}

std::string text_of(const toml::node& node, const std::string& origin) {
  if (const auto* number = node.as_integer()) return fmt::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  const auto* text = node.as_string();
  if (text == nullptr) throw std::invalid_argument(origin + ": give a string, number or boolean");
  if (text->get().find('\0') == std::string::npos) return text->get();
  throw std::invalid_argument(origin + ": a value holds a NUL character");
}

Setting setting_of(const Option& option, const toml::node& node, const std::string& origin) {
  const auto* list = node.as_array();
  if (list == nullptr) return {origin, {text_of(node, origin)}};
  if (option.form != Option::Form::kList && option.form != Option::Form::kRepeats) {
    throw std::invalid_argument(origin + ": give one value, not a list");
  }
  Setting setting{origin};
  for (const auto& item : *list) setting.values.push_back(text_of(item, origin));
  return setting;
}

toml::table parse_toml(std::string_view text, const std::string& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw std::invalid_argument(
        fmt::format("{}:{}: not TOML ({}); write UTF-8 lines like interval = \"10s\"", file,
                    error.source().begin.line, error.description()));
  }
}

}  // namespace

OptionValues parse_config(const OptionTable& table, std::string_view toml,
                          const std::string& file) {
  OptionValues settings;
  for (const auto& [key, node] : parse_toml(toml, file)) {
    const auto place = fmt::format("{}:{}", file, key.source().begin.line);
    if (node.is_table()) {
      throw std::invalid_argument(fmt::format(
          "{}: '{}' is a table, but all keys stand at the top level", place, key.str()));
    }
    const auto& option = option_for(table, key.str(), place);
    settings[option.name] = setting_of(option, node, place + ": " + option.name);
  }
  return settings;
}

OptionValues read_config(const OptionTable& table, const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string text(kMostBytes + 1, '\0');
  in.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!in.eof()) {
    throw std::invalid_argument(fmt::format("cannot read the config file {}: {}", file.string(),
                                            in ? "it is over 32 KiB" : std::strerror(errno)));
  }
  text.resize(in.gcount());
  return parse_config(table, text, file);
}

}  // namespace lockblame::agent
