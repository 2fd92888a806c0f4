# Writes the C++ file SOURCE, which defines page_template(). That function returns web/page.html,
# with each {{FILE}} replaced by that file's contents, and {{script}} replaced by the TypeScript in
# web/, bundled into one script.
cmake_minimum_required(VERSION 3.25)
set(folder ${CMAKE_CURRENT_LIST_DIR})
execute_process(COMMAND ${ESBUILD} web/main.ts --bundle --target=es2020 --log-level=warning
  WORKING_DIRECTORY ${folder} OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
file(READ ${folder}/web/page.html page)
string(REGEX MATCHALL "{{[^}]+}}" marks "${page}")
foreach(mark IN LISTS marks)
  string(REGEX REPLACE "[{}]" "" name ${mark})
  set(content "${script}")
  if(NOT name STREQUAL "script")
    file(READ ${folder}/${name} content)
  endif()
  string(REPLACE ${mark} "${content}" page "${page}")
endforeach()
configure_file(${folder}/template.cpp.in ${SOURCE} @ONLY)
