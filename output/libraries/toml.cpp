// Compiles the implementation of toml++, for the whole program.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
