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
    sink::check_places(options.outputs);
    std::cerr << "lockblame: the configuration is valid\n";
  } else {
    trace_until_stopped(options);
  }
  return 0;
}

}  // namespace

Command run_command() {
  const auto options = std::make_shared<RunOptions>();
  return {.name = "run",
          .summary = "Trace lock contention and stream it as events",
          .options = run_options(*options),
          .run = [options](const Operands&) { return run(*options); },
          .takes_config = true};
}

}  // namespace lockblame::agent
