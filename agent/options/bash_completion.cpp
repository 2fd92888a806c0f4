#include <fmt/format.h>

#include "agent/options/command_line.h"
#include "agent/options/manual.h"

namespace lockblame::agent {
namespace {

// The completion script, as a format string. If `words` is empty, bash completes file names.
constexpr auto kScript = R"(_lockblame() {{
  local word=$2 previous=$3 words=
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else
    case "${{COMP_WORDS[1]}} $previous $word" in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _lockblame lockblame
)";

std::string cases_of(const Command& command) {
  std::string cases;
  std::string flags;
  for (const auto& option : options_of(command)) {
    flags += "--" + option.name + " ";
    if (option.choices.empty()) continue;
    cases += fmt::format("      '{} --{} '*) words='{}' ;;\n", command.name, option.name,
                         fmt::join(option.choices, " "));
  }
  return cases + fmt::format("      '{} '*' -'*) words='{}--help' ;;\n", command.name, flags);
}

}  // namespace

std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const auto& command : commands) {
    names += command.name + " ";
    cases += cases_of(command);
  }
  return fmt::format(kScript, names, cases);
}

}  // namespace lockblame::agent
