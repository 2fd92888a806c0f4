include(GNUInstallDirs)

install(TARGETS lockblame)
install(PROGRAMS kubectl/kubectl-lockblame TYPE BIN)
install(FILES systemd/lockblame.preset DESTINATION lib/systemd/system-preset RENAME 90-lockblame.preset)
install(FILES systemd/lockblame.catalog DESTINATION lib/systemd/catalog)
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME lockblame.conf)
install(FILES container/compose.yaml container/seccomp.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/lockblame/container)
install(DIRECTORY elasticsearch grafana helm kubernetes loki opensearch prometheus shippers
        DESTINATION ${CMAKE_INSTALL_DATADIR}/lockblame)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/output/view/page/third_party TYPE DOC
        FILES_MATCHING PATTERN LICENSE*)

# These libraries are linked into the program, so their licences are installed with it.
foreach(package libarchive-dev libboost1.81-dev libbpf-dev libbz2-dev libc6 libcli11-dev libelf-dev
        libfmt-dev libgcc-s1 liblzma-dev libncurses-dev libprotozero-dev libsqlite3-dev libssl-dev
        libtomlplusplus-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  install(FILES ${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third_party/${package} OPTIONAL)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/curl/source/COPYING
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/third_party/curl)

configure_file(install.cmake.in install.cmake @ONLY)
set(LOCKBLAME_NATIVE_PROGRAM $<TARGET_FILE:lockblame> CACHE STRING
    "A lockblame that runs on the builder, to write the manual page")
install(CODE "set(program \"${LOCKBLAME_NATIVE_PROGRAM}\")")
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install.cmake)

set(CPACK_GENERATOR DEB RPM)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lockblame authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "kernel lock contention by container, with the holder named")
set(CPACK_PACKAGE_DESCRIPTION
    "An always-on agent that traces kernel lock contention with eBPF. Each event
says which container waited, how long, on which lock, and which container held
it. It needs Linux 6.1 or later with BTF.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${architecture})
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RPM_PACKAGE_LICENSE MIT)
set(CPACK_RPM_PACKAGE_AUTOREQPROV OFF)
set(CPACK_RPM_COMPRESSION_TYPE gzip)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_USER_FILELIST "%config(noreplace) /etc/lockblame/lockblame.toml")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/lib/systemd /usr/lib/systemd/catalog
    /usr/lib/systemd/system /usr/lib/systemd/system-preset /usr/lib/sysusers.d /usr/share/bash-completion
    /usr/share/bash-completion/completions /usr/share/man /usr/share/man/man8)
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/rpm/after_install.sh)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/rpm/before_removal.sh)
# Turn off rpmbuild's own stripping and build-id links. The program is stripped already, and it may
# be built for an architecture that rpmbuild's tools do not know.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define __os_install_post %{nil}\n%define _build_id_links none")
include(CPack)
