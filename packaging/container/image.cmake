# CPack runs this once the package is made, so that the image holds the package's own binary.
execute_process(
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/image.sh ${CPACK_PACKAGE_FILES}
          ${CPACK_PACKAGE_DIRECTORY}/lockblame-image.tar
  COMMAND_ERROR_IS_FATAL ANY)
