add_executable(cgroups_bench EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/cgroups.cpp)
target_link_libraries(cgroups_bench PRIVATE lockblame_cgroup)
