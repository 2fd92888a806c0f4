# The fuzzers are a separate CMake project, because libFuzzer needs clang. run.sh configures it.
cmake_minimum_required(VERSION 3.25)
project(lockblame_fuzz LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(LOCKBLAME_SANITIZE fuzzer-no-link,address,undefined CACHE STRING "")
add_compile_options(-w)  # no warnings here, since `./dev lint` reports clang's
add_subdirectory(../.. lockblame EXCLUDE_FROM_ALL)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(${name} PRIVATE lockblame_agent)
endforeach()
