#include "output/view/party_text.h"

#include <fmt/format.h>

#include "output/event/text.h"

namespace lockblame::view {

std::string process_of(const event::Party& party) {
  const auto& process = party.process;
  if (!process) return "";
  if (process->pid == 0) return event::as_text(process->name);
  if (process->name.empty()) return fmt::format("pid {}", process->pid);
  return fmt::format("{} (pid {})", event::as_text(process->name), process->pid);
}

std::string task_of(const event::Party& party) {
  std::string text = process_of(party);
  if (text.empty() && party.syscall.empty() && party.caller.empty()) return "";
  if (text.empty()) text = "a task";
  if (!party.syscall.empty()) text += " in " + party.syscall;
  if (!party.caller.empty()) text += " at " + party.caller;
  return event::as_text(text);
}

std::vector<std::string> frames_of(const std::optional<event::Party>& party) {
  std::vector<std::string> frames;
  if (party) std::ranges::transform(party->stack, std::back_inserter(frames), event::as_text);
  return frames;
}

}  // namespace lockblame::view
