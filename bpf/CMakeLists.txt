add_library(lockblame_bpf INTERFACE)
target_include_directories(lockblame_bpf INTERFACE ${PROJECT_SOURCE_DIR})
add_custom_target(generated)
