#include "agent/commands/doctor.h"

#include <memory>

#include "agent/console/console.h"
#include "agent/doctor/checks.h"
#include "agent/doctor/render.h"
#include "agent/options/tables.h"

namespace lockblame::agent {
namespace {

struct DoctorOptions {
  bool json = false;
  TraceOptions trace;
};

int doctor(const DoctorOptions& options) {
  const Examination examination = examine(options.trace);
  write_output(options.json ? to_json(examination) : to_text(examination, output_terminal()));
  if (const bpf::CheckResult* fatal = examination.first_fatal()) {
    throw bpf::CannotTrace(fatal->detail + "; " + fatal->fix);
  }
  return 0;
}

}  // namespace

Command doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  return {.name = "doctor",
          .summary = "Check what this host allows, lacks or hides, and say how to fix it",
          .options = join({{switch_option("json", "Write one JSON object", options->json)},
                           host_options(options->trace)}),
          .run = [options](const Operands&) { return doctor(*options); },
          .examples = {{"sudo lockblame doctor", "Will it work here, and what will it miss?"},
                       {"sudo lockblame doctor --json", "The same, for a script"}}};
}

}  // namespace lockblame::agent
