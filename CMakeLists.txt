cmake_minimum_required(VERSION 3.25)
project(lockblame VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(LOCKBLAME_TESTS "Build the unit tests" OFF)
option(LOCKBLAME_UNITY "Compile files in groups, which more than halves a build" ON)
set(LOCKBLAME_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

# The code's initialisers often leave fields at their defaults. -Wextra warns of that, so that one
# warning is turned off.
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
add_compile_options(-fstack-protector-strong $<$<CONFIG:Release>:-D_FORTIFY_SOURCE=2>)
add_link_options(LINKER:-z,relro,-z,now LINKER:--as-needed)
# The agent keeps all of its own code in memory. With a section for each function, the linker can
# leave out those that nothing calls, which saves 0.6 MiB.
add_compile_options(-ffunction-sections -fdata-sections)
if(LOCKBLAME_SANITIZE)
  add_compile_options(-fsanitize=${LOCKBLAME_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${LOCKBLAME_SANITIZE})
endif()
if(LOCKBLAME_SANITIZE STREQUAL thread)
  # ThreadSanitizer cannot model std::atomic_thread_fence, and GCC warns of that. The only such
  # fence, in bpf/tracer/ring.h, orders reads of memory that the kernel writes. ThreadSanitizer
  # never sees those writes, so nothing is lost.
  add_compile_options(-Wno-tsan)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json REQUIRED)
# Debian ships fmt and toml++ only as shared libraries, which a static program cannot use. So fmt is
# used header-only, and toml++ is compiled once, in output/libraries/toml.cpp.
add_compile_definitions(FMT_HEADER_ONLY TOML_HEADER_ONLY=0)

# Links the static versions of system libraries into a target, so that the program runs on any
# distribution. List each library before the libraries that it depends on.
function(link_system_libraries target)
  foreach(name IN LISTS ARGN)
    find_library(${name}_library_file lib${name}.a REQUIRED)
    target_link_libraries(${target} PRIVATE ${${name}_library_file})
  endforeach()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(architecture amd64)
  set(other_architecture arm64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(architecture arm64)
  set(other_architecture x86)
else()
  message(FATAL_ERROR "Only x86-64 and arm64 have their files in bpf/arch and bpf/probes/arch")
endif()

# Sets up a unity build, because most of the time to compile a file goes on headers and templates
# that the files beside it use too. Each folder given after `target` is compiled as one translation
# unit, and the target's remaining files as one more. So two files of one unit must not define the
# same name, even as static or in an anonymous namespace.
function(compile_in_groups target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP rest)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE members ${folder}/*.cpp)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${LOCKBLAME_UNITY}
    UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# Defines a static library of every .cpp file below the calling folder, except main.cpp and the
# other architecture's file. Subfolders that have their own CMakeLists.txt are left out too. Headers
# are included by their path from the project's root. Any arguments after `name` are folders, which
# are passed on to compile_in_groups.
function(lockblame_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|arch/${other_architecture})\\.cpp$")
  file(GLOB other_libraries */CMakeLists.txt)
  foreach(other IN LISTS other_libraries)
    cmake_path(GET other PARENT_PATH folder)
    file(GLOB_RECURSE its_sources ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${its_sources})
  endforeach()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC Boost::headers Threads::Threads)
  compile_in_groups(${name} ${ARGN})
endfunction()

add_subdirectory(output/event)
add_subdirectory(bpf)
add_subdirectory(cgroup)
add_subdirectory(output)
add_subdirectory(agent)
add_subdirectory(packaging)
add_subdirectory(tests/workloads)
add_subdirectory(tests/bench)
if(LOCKBLAME_TESTS)
  add_subdirectory(tests)
endif()
