#include "agent/programs/user_sides.h"

#include <fmt/format.h>

#include "output/event/text.h"

namespace lockblame::agent {
namespace {

constexpr auto kPatienceForFiles = std::chrono::milliseconds(400);

// The process that looks up function names works on only a few stacks of one workload at a time,
// and drops further requests. So list the parties that cause the stall first, and the waiter last.
std::vector<event::Party*> parties_of(event::LongWait& stall) {
  std::vector<event::Party*> parties;
  for (auto* other : {&stall.root_cause, &stall.holder, &stall.suspect}) {
    if (*other) parties.push_back(&**other);
  }
  parties.push_back(&*stall.waiter);
  return parties;
}

// Formats a frame as "function (file)". If the function is unknown, its offset in the file is shown
// instead.
std::string frame_text(const bpf::UserFrame& frame, const std::string& function) {
  return event::as_text(fmt::format(
      "{} ({})", function.empty() ? fmt::format("{:#x}", frame.offset) : function, frame.file));
}

}  // namespace

UserSides::UserSides(const TraceOptions& options, const bpf::Tracer& tracer)
    : wants_command_lines_(options.show_command_lines), tracer_(tracer) {
  if (options.user_stacks && !options.hide.stack) names_.emplace();
}

void UserSides::look_into(Held& held, event::Party& party) {
  if (!party.process || party.is_kernel_thread()) return;
  bpf::UserSide side = tracer_.user_side(party.process->thread_id, names_.has_value());
  if (wants_command_lines_) party.process->command_line = event::as_text(side.command_line);
  if (side.frames.empty()) return;
  for (const bpf::UserFrame& frame : side.frames) party.user_stack.push_back(frame_text(frame, ""));
  // The deadline for looking up function names starts here, so that the time spent reading the
  // stack does not count against it.
  held.send_by = std::chrono::steady_clock::now() + kPatienceForFiles;
  held.unanswered_frames += side.frames.size();
  names_->ask(++asked_, key_of(party.workload), party.process->pid, side.frames);
  questions_.emplace(asked_, Question{&held, &party, std::move(side.frames)});
}

void UserSides::add(event::LongWait stall) {
  Held& held = held_.emplace_back(Held{std::move(stall)});
  if (!held.stall.ongoing || !(wants_command_lines_ || names_)) return;
  for (event::Party* party : parties_of(held.stall)) look_into(held, *party);
}

void UserSides::take_answers() {
  while (const auto answer = names_->next_answer()) {
    const auto asked = questions_.find(answer->question);
    if (asked == questions_.end()) continue;  // the event was already sent without this answer
    const auto& [held, party, frames] = asked->second;
    party->user_stack.at(answer->frame) = frame_text(frames.at(answer->frame), answer->function);
    --held->unanswered_frames;
  }
}

std::vector<event::LongWait> UserSides::take(bool all) {
  if (names_) take_answers();
  std::vector<event::LongWait> due;
  for (; !held_.empty(); held_.pop_front()) {
    Held& held = held_.front();
    if (!all && held.unanswered_frames > 0 && std::chrono::steady_clock::now() < held.send_by)
      break;
    std::erase_if(questions_, [&](const auto& each) { return each.second.held == &held; });
    due.push_back(std::move(held.stall));
  }
  return due;
}

}  // namespace lockblame::agent
