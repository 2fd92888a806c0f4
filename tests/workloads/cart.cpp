// cart DIGIT: writes the digit to standard output. The write is made from nested C++ functions, so
// that a test can look for their demangled names in a user-space stack.
#include <unistd.h>

namespace shop {

bool save(const char* order) {
  return write(STDOUT_FILENO, order, 1) == 1;
}

bool check_out(const char* order) {
  return save(order);
}

}  // namespace shop

int main(int argc, char** argv) {
  return argc > 1 && shop::check_out(argv[1]) ? 0 : 1;
}
