#include "output/event/causes.h"

#include <fmt/format.h>

#include "output/event/text.h"

namespace lockblame::event {
namespace {

constexpr std::size_t kLongestDetail = 200;

// The detail that goes in brackets after a cause's phrase, such as "ext4 on vda". The file system's
// type is left out where it only repeats the cause's name, as "fuse" would.
std::string detail_of(const Cause& cause) {
  if (cause.kind == CauseKind::kOther) return cause.function;
  if (!cause.limit.empty()) return cause.limit;
  if (!cause.server.empty() && !cause.path.empty())
    return fmt::format("{}, mounted on {}", cause.server, cause.path);
  if (!cause.server.empty()) return cause.server;
  if (!cause.path.empty())
    return (has_trait(cause.kind, kOnAFileServer) ? "mounted on " : "") + cause.path;
  if (cause.device.empty()) return cause.filesystem == word(cause.kind) ? "" : cause.filesystem;
  return cause.filesystem.empty() ? cause.device : cause.filesystem + " on " + cause.device;
}

}  // namespace

std::string cause_in_words(const Cause& cause) {
  const std::string_view phrase = facts_of(cause.kind).phrase;
  const std::string detail = shorten(as_text(detail_of(cause)), kLongestDetail);
  return detail.empty() ? std::string(phrase) : fmt::format("{} ({})", phrase, detail);
}

std::string cause_label(const Cause& cause) {
  const std::string kind(word(cause.kind));
  if (cause.kind == CauseKind::kOther && !cause.function.empty())
    return kind + ": " + cause.function;
  return cause.device.empty() ? kind : kind + ' ' + cause.device;
}

}  // namespace lockblame::event
