include(GNUInstallDirs)
install(TARGETS lockblame)
