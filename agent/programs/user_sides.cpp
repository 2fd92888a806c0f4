#include "agent/programs/user_sides.h"

#include <fmt/format.h>

#include <algorithm>

#include "agent/programs/elf_symbols.h"
#include "cgroup/runtime/folder.h"
#include "output/event/text.h"

namespace lockblame::agent {
namespace {

constexpr auto kPatienceForFiles = std::chrono::milliseconds(400);

// Time for names can run out, so those who are behind the stall come before its waiter.
std::vector<event::Party*> parties_of(event::LongWait& stall) {
  std::vector<event::Party*> parties;
  for (auto* other : {&stall.root_cause, &stall.holder, &stall.suspect}) {
    if (*other) parties.push_back(&**other);
  }
  parties.push_back(&*stall.waiter);
  return parties;
}

std::string function_at(const cgroup::Folder& root, const bpf::UserFrame& frame) {
  const cgroup::Descriptor file = root.regular_file(frame.path);
  const auto info = file.status();
  const bool is_the_mapped_one = info && std::cmp_equal(info->st_size, frame.file_size);
  return is_the_mapped_one ? function_in_elf(file.get(), frame.offset) : "";
}

// A frame without a name has its offset in the file.
std::string frame_text(const bpf::UserFrame& frame, const std::string& function) {
  return event::as_text(fmt::format(
      "{} ({})", function.empty() ? fmt::format("{:#x}", frame.offset) : function, frame.file));
}

// Each name is handed over as it is found, so a slow file costs only the names after it. No file
// is read once the event has gone out.
void name_frames(std::uint32_t pid, const std::vector<bpf::UserFrame>& frames,
                 std::chrono::steady_clock::time_point deadline,
                 std::vector<std::promise<std::string>>& names) {
  const auto root = cgroup::Folder::root(fmt::format("/proc/{}/root", pid));
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const bool may_read =
        root && !frames[i].path.empty() && std::chrono::steady_clock::now() < deadline;
    names[i].set_value(frame_text(frames[i], may_read ? function_at(*root, frames[i]) : ""));
  }
}

}  // namespace

UserSides::UserSides(const TraceOptions& options, const bpf::Tracer& tracer)
    : wants_command_lines_(options.show_command_lines), tracer_(tracer) {
  if (options.user_stacks && !options.hide.stack) errands_.emplace("lockblame-elf");
}

UserSides::Names UserSides::look_into(event::Party& party) {
  if (!party.process || party.is_kernel_thread()) return {};
  bpf::UserSide side = tracer_.user_side(party.process->thread_id, errands_.has_value());
  if (wants_command_lines_) party.process->command_line = event::as_text(side.command_line);
  if (side.frames.empty()) return {};
  std::vector<std::promise<std::string>> promised(side.frames.size());
  Names names;
  for (std::size_t i = 0; i < promised.size(); ++i) {
    party.user_stack.push_back(frame_text(side.frames[i], ""));
    names.push_back(promised[i].get_future());
  }
  // The time for files starts once the stack is known, however long that took.
  held_.back().send_by = std::chrono::steady_clock::now() + kPatienceForFiles;
  const auto errand = errands_->run(
      [pid = party.process->pid, frames = std::move(side.frames), deadline = held_.back().send_by,
       promised = std::move(promised)]() mutable { name_frames(pid, frames, deadline, promised); });
  return errand.valid() ? std::move(names) : Names();
}

void UserSides::add(event::LongWait stall) {
  Held& held = held_.emplace_back(Held{std::move(stall)});
  if (!held.stall.ongoing || !(wants_command_lines_ || errands_)) return;
  for (event::Party* party : parties_of(held.stall)) held.names.push_back(look_into(*party));
}

std::vector<event::LongWait> UserSides::take(bool all) {
  const auto is_awaited = [](const Names& names) {
    return !names.empty() && !is_ready(names.back());
  };
  std::vector<event::LongWait> due;
  for (; !held_.empty(); held_.pop_front()) {
    Held& held = held_.front();
    if (!all && std::chrono::steady_clock::now() < held.send_by &&
        std::ranges::any_of(held.names, is_awaited))
      break;
    const auto parties = parties_of(held.stall);
    for (std::size_t i = 0; i < held.names.size(); ++i) {
      for (std::size_t frame = 0; frame < held.names[i].size(); ++frame) {
        if (is_ready(held.names[i][frame]))
          parties[i]->user_stack[frame] = held.names[i][frame].get();
      }
    }
    due.push_back(std::move(held.stall));
  }
  return due;
}

}  // namespace lockblame::agent
