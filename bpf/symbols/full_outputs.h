// Reads whether a pipe, FIFO, socket or terminal has room, and how to find whoever reads from it.
#pragma once

#include "bpf/symbols/stack_words.h"

namespace lockblame::bpf {

struct FullOutput {
  Address object = 0;  // the pipe, or the socket or terminal that has no room
  // The key by which OpenFiles finds the open files at the reading end: see lb_file_key. It is 0 if
  // that end is not open.
  std::uint64_t reader_key = 0;
  std::uint64_t progress = 0;  // it changes whenever the reader takes any data
  std::string path;            // of a FIFO, or of the socket that the reader listens on
  std::string server;          // the address and port that a TCP socket is connected to
  bool is_a_fifo = false;      // it has a name, so a reader that has gone can open it again
};

// Describes an open file that is a full pipe, FIFO, socket or terminal. The result is empty if the
// file is of another kind or has room. A pseudo-terminal always counts as full, so ask about one
// only for a task that is asleep in a write to it. `root` is the writing task's root directory,
// from root_of().
std::optional<FullOutput> full_output(const Places& places, Address file, const Object& root);

// Describes the Unix socket that a sleeping task is sending or connecting to, when that socket's
// queue of datagrams or of connections is full. The task's own socket need not be connected to it,
// so the full socket's address is searched for on the task's stack.
std::optional<FullOutput> awaited_unix_socket(const Places& places, const StackWords& stack);

// Whether an open file is the reading end of this output. A search by FullOutput::reader_key can
// also find other files, such as the writing end of the same pipe, so check each one with this.
bool is_reader_of(const Places& places, const FullOutput& output, const lb_open_file& file);

}  // namespace lockblame::bpf
