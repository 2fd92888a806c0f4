#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "output/event/event.h"
#include "output/sink/spec.h"

namespace boost::asio {
class io_context;
}

namespace lockblame::sink {

// Tells the operator that a sink has a problem, or has recovered. Any thread may call it, even
// after the sink is destroyed, and it must not block.
using Notify = std::function<void(const std::string&)>;

// The state of a sink, with how many events it has queued and dropped.
struct Tally {
  std::uint64_t queued = 0;
  std::uint64_t dropped = 0;
  bool closed = false;      // nothing will ever be delivered again
  bool is_failing = false;  // the latest attempt failed, or has not returned for seconds
};

// Somewhere that events go. No call blocks.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(const event::Event& event) = 0;
  virtual void reopen() {}
  [[nodiscard]] virtual Tally tally() const = 0;
};

// Each of these throws std::runtime_error if it cannot use its path or address. A receiver that is
// only absent is no error: the sink keeps trying. The caller must ignore SIGPIPE and SIGXFSZ.
std::unique_ptr<Sink> open_stdout(const Spec& spec, Notify notify);
std::unique_ptr<Sink> open_file(const Spec& spec, Notify notify);
std::unique_ptr<Sink> open_journald(const Spec& spec, Notify notify);
std::unique_ptr<Sink> open_otlp(const Spec& spec, const Notify& notify);
std::unique_ptr<Sink> open_kubernetes(const Spec& spec, Notify notify);
std::unique_ptr<Sink> open_unix_listen(boost::asio::io_context& loop, const Spec& spec,
                                       Notify notify);
std::unique_ptr<Sink> open_unix_connect(boost::asio::io_context& loop, const Spec& spec,
                                        Notify notify);

}  // namespace lockblame::sink
