find_package(CLI11 REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(unpacking REQUIRED IMPORTED_TARGET libarchive zlib)

lockblame_library(lockblame_agent metrics options pipeline source)
target_link_libraries(lockblame_agent
  PUBLIC lockblame_bpf lockblame_cgroup lockblame_output
  PRIVATE CLI11::CLI11 PkgConfig::libelf PkgConfig::unpacking tomlplusplus::tomlplusplus)
target_compile_definitions(lockblame_agent PUBLIC LOCKBLAME_VERSION="${PROJECT_VERSION}")

add_executable(lockblame main.cpp)
target_link_libraries(lockblame PRIVATE lockblame_agent)
