#include "output/view/page/incident_chain.h"

#include "output/analysis/sums/keys.h"
#include "output/event/message.h"
#include "output/event/text.h"

namespace lockblame::view {
namespace {

ChainBox awaited_box(const event::Incident& incident) {
  if (const auto* cause = std::get_if<event::Cause>(&incident.awaited))
    return {"awaited", "waits for", cause_in_words(*cause)};
  const auto& lock = std::get<event::Lock>(incident.awaited);
  return {"awaited", "waits on", cell(analysis::Key::kLock, analysis::waiting_of(incident)).text,
          event::as_text(lock.path.empty() ? lock.instance : lock.path)};
}

ChainBox party_box(std::string kind, std::string role, const event::Party& party) {
  // A box of the kind "victim" has the heading "also stuck", so do not repeat that in its detail.
  constexpr std::string_view kStuckToo = "stuck too, ";
  std::string state = event::as_text(state_in_words(party));
  if (kind == "victim" && state.starts_with(kStuckToo)) state.erase(0, kStuckToo.size());
  const std::string what_of_it = kind == "culprit" ? role_in_words(party) : "";
  return {std::move(kind), std::move(role), event::as_text(what_of_it + name_in_words(party)),
          std::move(state)};
}

}  // namespace

std::vector<ChainBox> chain_of(const event::Incident& incident) {
  const std::string waiter = event::as_text(name_in_words(incident.waiter));
  std::vector<ChainBox> boxes{{"waiter", "stuck", waiter}, awaited_box(incident)};
  for (const event::Party& link : incident.via)
    boxes.push_back(party_box("victim", "also stuck", link));
  if (incident.culprit) {
    boxes.push_back(party_box("culprit", "root cause", *incident.culprit));
  } else if (incident.suspect) {
    boxes.push_back(party_box("suspect", "suspect", *incident.suspect));
  } else if (incident.deadlock) {
    boxes.push_back({"victim", "deadlock", "the holders wait for each other"});
  } else if (incident.via.empty() && analysis::waiting_of(incident).is_held_by_the_kernel()) {
    boxes.push_back({"kernel", "holder", "the kernel"});
  }
  return boxes;
}

}  // namespace lockblame::view
