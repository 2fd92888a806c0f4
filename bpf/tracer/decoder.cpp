#include "bpf/tracer/decoder.h"

#include "bpf/symbols/read_sections.h"
#include "bpf/tracer/ring.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

// The Context for each value of the probes' enum lb_context, which is the index.
constexpr std::array kContexts{Context::kTask, Context::kSoftirq, Context::kHardirq, Context::kNmi};

event::Hold holds_of(const lb_holds& holds) {
  return {holds.count, Nanos(holds.total), Nanos(holds.max)};
}

LockPlace place_of(const lb_row_key& key) {
  return {key.object, key.family, key.part, key.kind};
}

Basis basis_of(Reason reason) {
  if (reason == Reason::kQueue) return Basis::kNext;
  return reason == Reason::kSampled ? Basis::kOwner : Basis::kReader;
}

// Whether the objects in this slab cache are inodes or dentries. For a lock inside such an object,
// the probes put a file's name in lb_row::instance. For a lock inside any other object, they put
// the name of the process that the object belongs to.
bool is_named_after_a_file(const lb_layout& layout, Address cache) {
  return std::ranges::any_of(layout.typed_caches, [cache](const lb_typed_cache& typed) {
    return typed.cache == cache && (typed.recipe == LB_OF_INODE || typed.recipe == LB_OF_DENTRY);
  });
}

}  // namespace

SampledParty Decoder::party(std::uint64_t cgroup, bool kernel, const lb_example& example) {
  SampledParty party{cgroup, kernel, Nanos(example.weight), to_task(example.process)};
  party.evidence = to_evidence(example.evidence);
  if (example.ticket == 0) return party;
  const auto stack = read_entry(probes_.stacks, example.ticket);
  if (!stack) {
    ++lost_stacks_;
    return party;
  }
  party.stack = symbolise(names_.catalog(), std::span(stack->frames).first(stack->depth),
                          example.evidence == LB_BY_RELEASE ? Doing::kUnlocking : Doing::kLocking);
  // A holder may release the lock and exit before the waiter wakes, and the row then has no process
  // for it. Use the process that was saved with the holder's stack at the release.
  if (!party.task && example.evidence == LB_BY_RELEASE) party.task = to_task(stack->process);
  return party;
}

void Decoder::read_stack_now(SampledParty& party) {
  if (!party.task) return;
  party.stack =
      symbolise(names_.catalog(), saved_task(probes_, names_, party.task->thread_id).frames,
                Doing::kAnything);
}

Sample Decoder::with_waiter(const lb_row& row, bool stack_now) {
  const lb_row_key& key = row.key;
  Sample sample{.context = kContexts.at(key.context), .totals = totals_of(row)};
  if (key.detail == LB_TOTAL_ONLY) return sample;
  sample.waiter = party(key.waiter, key.kernel_waiter != 0, row.waiter);
  if (stack_now) read_stack_now(*sample.waiter);
  if (key.detail == LB_WAITER_ONLY) return sample;
  sample.lock = SampledLock{names_.name(place_of(key), sample.waiter->stack.caller),
                            kind_of(key.kind), mode_of(key.kind), row.address};
  if (sample.lock->naming.instance.empty() && row.instance[0] != 0) {
    sample.lock->naming.instance = text_of(row.instance);
    sample.lock->is_instance_a_process = !is_named_after_a_file(probes_.layout(), key.family);
  }
  return sample;
}

// Adds the cgroup in `key.holder` to the sample. It is added as the holder, unless `key.reason`
// says why no holder was proved. In that case it is added only as a suspect.
void Decoder::add_other(Sample& sample, const lb_row_key& key, const lb_example& example) {
  sample.reason = to_reason(key.reason);
  if (key.holder == 0) return;
  SampledParty other = party(key.holder, key.kernel_holder != 0, example);
  if (key.reason != LB_NO_REASON) {
    other.evidence = {};
    other.basis = basis_of(sample.reason);
  }
  (key.reason == LB_NO_REASON ? sample.holder : sample.suspect) = std::move(other);
}

Sample Decoder::finished(const lb_row& row) {
  Sample sample = with_waiter(row, false);
  add_other(sample, row.key, row.holder);
  if (sample.holder) sample.holds = holds_of(row.holds);
  return sample;
}

Inspection Decoder::in_progress(const lb_inspection& answer) {
  const lb_row& row = answer.row;
  Inspection inspection{.sample = with_waiter(row, true)};
  Sample& sample = inspection.sample;
  add_other(sample, row.key, row.holder);
  std::optional<SampledParty>& other = sample.holder ? sample.holder : sample.suspect;
  // Do not examine a holder that is blamed for freezing a file system. It has gone on to other work
  // since the freeze, so its present stack would explain nothing.
  if (!other || other->evidence == Evidence::kFreeze) return inspection;
  inspection.holder_state = explainer_.examine(*other, answer.holder_state);
  // An rwsem's owner field keeps pointing at the last reader after that task has unlocked, or even
  // exited. So drop this suspect unless its stack shows that it may still hold the lock.
  if (row.key.reason == LB_READERS && !may_be_reading(other->stack, sample.lock->naming.name)) {
    other.reset();
    inspection.holder_state = {};
  }
  return inspection;
}

std::vector<Sample> Decoder::settled(const lb_inspection& answer, bool with_stacks) {
  if (answer.blame.count == 0) return {};
  Sample whole = with_waiter(answer.row, with_stacks);
  // Some locks get a precise name only from the function that is waiting for them. For such a lock,
  // read the waiter's stack even though no stacks were asked for. Otherwise this part of the wait
  // would be reported under a second, vaguer name for the same lock.
  if (!with_stacks && names_.wants_a_caller(place_of(answer.row.key)))
    whole = with_waiter(answer.row, true);
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < answer.blame.count; ++i) {
    const lb_share& share = answer.blame.shares[i];
    if (share.due == 0) continue;
    Sample& sample = samples.emplace_back(whole);
    sample.totals = {.total = Nanos(share.due)};
    sample.waiter->weight = Nanos(share.whole);
    const lb_actor& other = share.holder;
    add_other(sample,
              {.holder = other.cgroup, .kernel_holder = other.kernel, .reason = other.reason},
              answer.holders[i]);
    if (!sample.holder) continue;
    sample.holds = holds_of(share.holds);
    const bool still_holds =
        answer.row.key.reason == LB_NO_REASON && other.tid == answer.row.holder.process.tid;
    if (with_stacks && still_holds && other.evidence != LB_BY_FREEZE) {
      SampledParty now = *sample.holder;
      explainer_.examine(now, answer.holder_state);
      if (sample.holder->stack.frames.empty() || now.cause) sample.holder = std::move(now);
    }
  }
  return samples;
}

}  // namespace lockblame::bpf
