find_package(CLI11 REQUIRED)

lockblame_library(lockblame_agent metrics options pipeline input)
target_link_libraries(lockblame_agent
  PUBLIC lockblame_bpf lockblame_cgroup lockblame_output
  PRIVATE CLI11::CLI11)
link_system_libraries(lockblame_agent archive bz2 lzma zstd elf z)

add_executable(lockblame main.cpp)
target_link_libraries(lockblame PRIVATE lockblame_agent)
if(NOT LOCKBLAME_SANITIZE)
  # In a static program, the linker warns of each call such as getpwuid_r() that could load an NSS
  # module. main.cpp stops those modules from being loaded, so the warnings are turned off.
  target_link_options(lockblame PRIVATE -static-pie LINKER:--gc-sections,--no-warnings
    LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/trace/reserves.ld)
  set_property(TARGET lockblame PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/trace/reserves.ld)
  # Pack the program's relocations, which otherwise take 0.7 MiB of resident memory. A linker that
  # cannot pack them ignores this option.
  target_link_options(lockblame PRIVATE LINKER:-z,pack-relative-relocs)
endif()
