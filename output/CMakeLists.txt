pkg_check_modules(systemd REQUIRED IMPORTED_TARGET GLOBAL libsystemd)

lockblame_library(lockblame_output)
target_link_libraries(lockblame_output PUBLIC nlohmann_json::nlohmann_json PkgConfig::systemd)
