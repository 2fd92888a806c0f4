find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One test program per library, so that a test cannot reach across the architecture.
foreach(library bpf cgroup output agent)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/${library}/*.cpp)
  if(sources)
    add_executable(${library}_tests ${sources})
    target_link_libraries(${library}_tests PRIVATE
      lockblame_${library} nlohmann_json::nlohmann_json GTest::gmock_main rapidcheck)
    target_compile_definitions(${library}_tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
endforeach()
