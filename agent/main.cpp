#include <nss.h>

#include <algorithm>
#include <iostream>
#include <stdexcept>
#include <system_error>

#include "agent/commands/command.h"
#include "agent/options/command_line.h"
#include "agent/options/help.h"
#include "agent/options/manual.h"
#include "agent/options/nearest.h"
#include "agent/programs/name_server.h"
#include "bpf/tracer/host_check.h"
#include "output/event/text.h"

namespace lockblame::agent {
namespace {

enum ExitStatus { kDone, kFailed, kBadUsage, kCannotTrace };

void complain(std::string_view text) {
  std::cerr << "lockblame: " + event::as_text(text) + "\n";
}

int print(const std::string& text) {
  if (std::cout << text << std::flush) return kDone;
  throw std::runtime_error("cannot write to standard output");
}

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  if (name.starts_with('-')) {
    throw std::invalid_argument("a command must come before " + name + "; see lockblame --help");
  }
  throw std::invalid_argument("unknown command '" + name + "'" +
                              suggestion(name, names, "lockblame --help lists the commands"));
}

int execute(const Command& command, const std::vector<std::string>& arguments) {
  const auto line = parse_command_line(command, arguments);
  if (line.wants_help) return print(command_help(command));
  if (command.takes_config)
    std::ranges::for_each(misspelt_variables(options_of(command)), complain);
  configure(command, line.flags);
  return command.run(line.operands);
}

std::string help_on(const std::vector<Command>& commands, const std::string& topic) {
  if (topic == "--man") return man_page(commands);
  if (topic == "--bash-completion") return bash_completion(commands);
  return command_help(find_command(commands, topic));
}

int dispatch(const std::vector<std::string>& arguments) {
  const auto first = arguments.empty() ? "help" : arguments[0];
  if (first == kNameServerArgument) return serve_function_names();
  const auto commands = all_commands();
  if (first == "--version") return print("lockblame " LOCKBLAME_VERSION "\n");
  if (first == "help" || first == "--help" || first == "-h") {
    return print(arguments.size() > 1 ? help_on(commands, arguments[1]) : program_help(commands));
  }
  return execute(find_command(commands, first), {arguments.begin() + 1, arguments.end()});
}

// Looks up hosts, users, groups and services only in files and DNS. Any other source in the host's
// nsswitch.conf is a module built for the host's C library, and loading it would crash the C
// library that is linked into this program.
void use_only_built_in_name_sources() {
  __nss_configure_lookup("hosts", "files dns");
  for (const char* names : {"passwd", "group", "services"}) __nss_configure_lookup(names, "files");
}

int fail(const std::exception& error, ExitStatus status) {
  complain(error.what());
  return status;
}

}  // namespace
}  // namespace lockblame::agent

int main(int argc, char** argv) {
  using namespace lockblame::agent;
  use_only_built_in_name_sources();
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const std::invalid_argument& error) {
    return fail(error, kBadUsage);
  } catch (const lockblame::bpf::CannotTrace& error) {
    return fail(error, kCannotTrace);
  } catch (const std::bad_alloc&) {
    return fail(std::runtime_error("out of memory"), kFailed);
  } catch (const std::system_error& error) {
    // When a thread cannot start, std::thread says only "Resource temporarily unavailable".
    if (error.what() != std::generic_category().message(EAGAIN)) return fail(error, kFailed);
    return fail(std::runtime_error("cannot start a thread: the limit on memory or on tasks "
                                   "(pids.max) has been reached"),
                kFailed);
  } catch (const std::exception& error) {
    return fail(error, kFailed);
  }
}
