lockblame_library(lockblame_agent)
target_link_libraries(lockblame_agent PUBLIC lockblame_bpf lockblame_cgroup lockblame_output)
target_compile_definitions(lockblame_agent PRIVATE LOCKBLAME_VERSION="${PROJECT_VERSION}")

add_executable(lockblame main.cpp)
target_link_libraries(lockblame PRIVATE lockblame_agent)
