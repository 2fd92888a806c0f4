// Reads whether a pipe, FIFO, socket or terminal has room, and how to find whoever reads from it.
#pragma once

#include "bpf/symbols/stack_words.h"

namespace lockblame::bpf {

struct FullOutput {
  Address object = 0;  // the pipe, or the socket or terminal that has no room
  // A search for this key finds the files at the other end. It is 0 if that end is not open.
  std::uint64_t reader_key = 0;
  std::uint64_t progress = 0;  // it changes whenever the reader takes any data
  std::string path;            // of a FIFO, or of the socket that the reader listens on
  std::string server;          // the address and port that a TCP socket is connected to
  bool is_a_fifo = false;      // it has a name, so a reader that has gone can open it again
};

// Empty if the open file is of another kind or has room. A pseudo-terminal always counts as full,
// so ask about one only for a task that is asleep in a write to it. `root` is that task's root.
std::optional<FullOutput> full_output(const Places& places, Address file, const Object& root);

// For a task that is asleep until a Unix socket's queue of datagrams or of connections has room.
// Its own socket need not be connected, so the full one is taken from its stack.
std::optional<FullOutput> awaited_unix_socket(const Places& places, const StackWords& stack);

// Whether a file that was found by the output's `reader_key` really reads from that output.
bool is_reader_of(const Places& places, const FullOutput& output, const lb_open_file& file);

}  // namespace lockblame::bpf
