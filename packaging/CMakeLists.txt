include(GNUInstallDirs)

install(TARGETS lockblame)
install(FILES systemd/lockblame.catalog DESTINATION lib/systemd/catalog)
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME lockblame.conf)
install(FILES container/compose.yaml container/seccomp.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/lockblame/container)
install(DIRECTORY grafana kubernetes opensearch prometheus shippers
        DESTINATION ${CMAKE_INSTALL_DATADIR}/lockblame)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/output/view/page/third_party TYPE DOC
        FILES_MATCHING PATTERN LICENSE*)

configure_file(install.cmake.in install.cmake @ONLY)
install(CODE "set(program \"$<TARGET_FILE:lockblame>\")")
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lockblame authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "kernel lock contention by container, with the holder named")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "An always-on agent that traces kernel lock contention with eBPF. Each event
says which container waited, how long, on which lock, and which container held
it. It needs Linux 6.1 or later with BTF.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/container/image.cmake)
include(CPack)
