#include "agent/commands/run.h"

#include <iostream>
#include <memory>

#include "agent/options/tables.h"
#include "agent/run/loop.h"
#include "output/sink/places.h"

namespace lockblame::agent {
namespace {

int run(RunOptions& options) {
  if (options.outputs.empty()) options.outputs.push_back({.kind = sink::Spec::Kind::kStdout});
  if (options.check_config) {
    try {
      sink::check_places(options.outputs);
    } catch (const sink::NotThereYet& error) {
      throw std::invalid_argument(error.what());
    }
    std::cerr << "lockblame: the configuration is valid\n";
  } else {
    options.trace.is_unattended = true;
    trace_until_stopped(options);
  }
  return 0;
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  return {.name = "run",
          .summary = "Watch this host, and write an event for whatever keeps a workload waiting",
          .options = run_options(*options),
          .run = [options](const Operands&) { return run(*options); },
          .takes_config = true,
          .examples = {{"sudo lockblame run --container web > events.jsonl",
                        "Record one container until Ctrl-C"},
                       {"sudo lockblame run --output journald --metrics 127.0.0.1:9464",
                        "Feed the journal and Prometheus"}}};
}

}  // namespace lockblame::agent
