# Small static programs, so that they run in any guest or container image.
add_custom_target(workloads)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_link_libraries(${name} PRIVATE Threads::Threads)
  if(NOT LOCKBLAME_SANITIZE)
    target_link_options(${name} PRIVATE -static)
  endif()
  add_dependencies(workloads ${name})
endforeach()

# Unlike the others, cart is linked dynamically, as a real service would be. It keeps its frame
# pointers, so that its user-space stack can be unwound.
add_executable(cart EXCLUDE_FROM_ALL cart.cpp)
target_compile_options(cart PRIVATE -O0 -fno-omit-frame-pointer)
add_dependencies(workloads cart)
