find_program(ESBUILD esbuild REQUIRED)
file(GLOB_RECURSE page_parts CONFIGURE_DEPENDS view/page/web/* view/page/third_party/* view/page/template.*)
add_custom_command(
  OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -DESBUILD=${ESBUILD} -DSOURCE=page_template.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/view/page/template.cmake
  COMMAND ${CMAKE_COMMAND} -E touch page_template.cpp
  DEPENDS ${page_parts})

file(READ analysis/advice/advice.toml advice)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS analysis/advice/advice.toml)
configure_file(analysis/advice/text.cpp.in advice_text.cpp @ONLY)

include(libraries/curl.cmake)
lockblame_library(lockblame_output analysis otlp sink view view/page)
# These files are kept out of the unity build. Each includes either a library's implementation, or a
# header whose macros have common names that would clash with other files' code.
file(GLOB apart libraries/*.cpp http/client.cpp view/top/curses_screen.cpp)
set_source_files_properties(${apart} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_sources(lockblame_output PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp ${CMAKE_CURRENT_BINARY_DIR}/advice_text.cpp)
target_link_libraries(lockblame_output PUBLIC lockblame_event PRIVATE curl)
link_system_libraries(lockblame_output ncursesw tinfo sqlite3 ssl crypto z)
target_compile_definitions(lockblame_output PUBLIC LOCKBLAME_VERSION="${PROJECT_VERSION}")
