# Cross-compiles for arm64 on x86-64, with the libraries that libraries.sh has unpacked. Headers
# that are the same on both architectures come from the build machine's own /usr/include.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_LIBRARY_PATH ${CMAKE_BINARY_DIR}/libraries/usr/lib/aarch64-linux-gnu)
set(CMAKE_C_FLAGS_INIT "-isystem ${CMAKE_BINARY_DIR}/libraries/usr/include/aarch64-linux-gnu")
set(CMAKE_CXX_FLAGS_INIT "-Wno-psabi ${CMAKE_C_FLAGS_INIT}")
set(Boost_NO_BOOST_CMAKE ON)
