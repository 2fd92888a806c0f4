#include <unistd.h>

#include <system_error>

#include "output/sink/lines.h"

namespace lockblame::sink {
namespace {

class InheritedStream : public Destination {
 public:
  explicit InheritedStream(int descriptor) : descriptor_(descriptor) {}

  Refusal write(const std::string& line) override {
    try {
      write_line(descriptor_, line);
      return {};
    } catch (const std::system_error& error) {
      const int code = error.code().value();
      if (code == EPIPE || code == ECONNRESET || code == EBADF) throw Closed("the reader has gone");
      throw;
    }
  }

 private:
  int descriptor_;
};

}  // namespace

std::unique_ptr<Destination> inherited_stream(int descriptor) {
  return std::make_unique<InheritedStream>(descriptor);
}

std::unique_ptr<Sink> open_stdout(const Spec& spec, Notify notify) {
  return background_sink(inherited_stream(STDOUT_FILENO), spec, std::move(notify), json_line);
}

}  // namespace lockblame::sink
