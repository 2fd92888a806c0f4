#include <fmt/format.h>

#include <utility>

#include "agent/options/command_line.h"
#include "agent/options/manual.h"

namespace lockblame::agent {
namespace {

constexpr auto kOpening = R"(.TH LOCKBLAME 8 "" "lockblame )" LOCKBLAME_VERSION R"("
.nh
.ad l
.SH NAME
lockblame \- say which container is stuck, why, and who is behind it
.SH SYNOPSIS
.B lockblame
.IR COMMAND " [" OPTION ...]
.SH DESCRIPTION
lockblame traces kernel lock contention and other waits with eBPF. Each incident says which workload
is stuck, what it waits for, which workload holds it up, and what to do. Start with
.BR "sudo lockblame top" .
.PP
Durations are typed as 250us, 10ms, 1.5s, 2m or 0. Filters repeat and take comma lists: values of
one option are alternatives, different options must all hold, and an exclusion wins.
.SH COMMANDS
)";

constexpr auto kClosing = R"(.SH SINKS
.TP
.BR stdout ", " file: \fIPATH\fR
One JSON object a line. A file is appended to.
.TP
.BR journald [ ,message=json ]
Structured entries, as in \fBjournalctl LOCKBLAME_HOLDER_CONTAINER=backup\fR.
.TP
.BR unix\-listen [:\fIPATH\fR][ ,mode=0660 ][ ,group= \fINAME\fR][ ,readers=16 ]
A stream socket for many readers.
.TP
.BI unix\-connect: PATH
Connects to a log shipper, and again when it goes.
.PP
Each takes \fB,types=stall+status\fR and \fB,buffer=1M\fR. Past its buffer a sink drops whole
events and counts them.
.SH ENVIRONMENT
An option of \fBrun\fR is also a variable, as in LOCKBLAME_MIN_WAIT, and a key of the config file.
A flag beats a variable, which beats the file.
.SH SIGNALS
SIGTERM and SIGINT make \fBrun\fR flush and exit. SIGHUP makes it reopen its files.
.SH EXIT STATUS
0 done; 1 failed while running; 2 bad usage, configuration or input; 3 this host cannot trace.
.SH FILES
.TP
.I /etc/lockblame/lockblame.toml
The configuration of lockblame.service.
.TP
.I /run/lockblame/events.sock
The default socket.
.TP
.I /usr/share/doc/lockblame
The full manual.
.TP
.I /usr/share/lockblame
Manifests, shipper configurations, alert rules and a dashboard.
.SH SEE ALSO
.BR journalctl (1),
.BR perf\-lock (1)
)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '-' || c == '\\') escaped += '\\';
    escaped += c == '\\' ? 'e' : c;
  }
  return escaped;
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string page = kOpening;
  for (const auto& command : commands) {
    page += fmt::format(".SS lockblame {} {}\n{}.\n", command.name, roff(command.operands),
                        roff(command.summary));
    for (const Example& example : command.examples)
      page +=
          fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(example.command_line), roff(example.purpose));
    std::string heading;
    for (const auto& option : options_of(command)) {
      if (std::exchange(heading, option.heading) != option.heading)
        page += fmt::format(".PP\n{}:\n", roff(option.heading));
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff("--" + option.name),
                          roff(option.value), roff(full_help(option)));
    }
  }
  return page + kClosing;
}

}  // namespace lockblame::agent
