find_program(BPF_CLANG clang REQUIRED)
find_program(LLVM_STRIP llvm-strip REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin REQUIRED)

file(GLOB_RECURSE probe_sources CONFIGURE_DEPENDS probes/*)
set(object ${PROJECT_BINARY_DIR}/lockblame.bpf.o)
set(skeleton ${CMAKE_CURRENT_BINARY_DIR}/generated/lockblame.skel.h)
add_custom_command(
  OUTPUT ${object} ${skeleton}
  COMMAND ${BPF_CLANG} @compile_flags.txt -DLB_$<UPPER_CASE:${architecture}>
          -O2 -g -fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=bpf
          -c lockblame.bpf.c -o ${object}
  COMMAND ${LLVM_STRIP} -g ${object}
  COMMAND ${BPFTOOL} gen skeleton ${object} name lockblame_bpf > ${skeleton}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/probes
  DEPENDS ${probe_sources}
  COMMENT "Building the probes")
add_custom_target(generated DEPENDS ${skeleton})

lockblame_library(lockblame_bpf)
add_dependencies(lockblame_bpf generated)
target_link_libraries(lockblame_bpf PUBLIC lockblame_event)
target_include_directories(lockblame_bpf SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
link_system_libraries(lockblame_bpf bpf elf z)
# Stops libbpf from searching the BTF of kernel modules. tracer/loader.cpp explains why.
target_link_options(lockblame_bpf INTERFACE LINKER:--wrap=bpf_btf_get_next_id)
