// The library's own code, compiled once.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
