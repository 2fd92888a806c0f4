find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# There is one test program for each library, and it links only that library and what that library
# depends on. So a test of cgroup/, for example, cannot come to rely on code in agent/.
foreach(library bpf cgroup output agent)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${library}/*.cpp)
  if(sources)
    add_executable(${library}_tests ${sources})
    target_link_libraries(${library}_tests PRIVATE
      lockblame_${library} nlohmann_json::nlohmann_json GTest::gmock_main rapidcheck)
    target_compile_definitions(${library}_tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
    compile_in_groups(${library}_tests unit/agent/pipeline unit/bpf/native unit/bpf/simulation)
  endif()
endforeach()

set(unsafe ${CMAKE_CURRENT_BINARY_DIR}/unsafe.bpf.o)
add_custom_command(
  OUTPUT ${unsafe}
  COMMAND ${BPF_CLANG} @compile_flags.txt -O2 -g -c unsafe.bpf.c -o ${unsafe}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/unit/bpf/unsafe
  DEPENDS unit/bpf/unsafe/unsafe.bpf.c)
target_sources(bpf_tests PRIVATE unit/bpf/native/probes.c ${unsafe})
set_source_files_properties(${unsafe} PROPERTIES HEADER_FILE_ONLY ON)
link_system_libraries(bpf_tests bpf elf)
target_compile_definitions(bpf_tests PRIVATE
  PROBES_OBJECT="${PROJECT_BINARY_DIR}/lockblame.bpf.o" UNSAFE_OBJECT="${unsafe}")
set_source_files_properties(unit/bpf/native/probes.c PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/unit/bpf/native
  COMPILE_OPTIONS "-Wno-unknown-pragmas;-Wno-attributes;-Wno-unused-parameter;-fno-strict-aliasing")
