# Defines the target `curl`: a static libcurl that speaks only HTTP and HTTPS.
# Debian's own libcurl.a cannot go into a static program. It needs Kerberos, of which Debian has no
# static library. So this builds Debian's source instead.
include(ExternalProject)
set(curl_folder ${PROJECT_BINARY_DIR}/curl)
if(NOT EXISTS ${curl_folder}/source)
  file(MAKE_DIRECTORY ${curl_folder})
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/fetch_curl.sh ${curl_folder}/source
                  COMMAND_ERROR_IS_FATAL ANY)
endif()

find_library(ssl_library_file libssl.a REQUIRED)
find_library(crypto_library_file libcrypto.a REQUIRED)
set(curl_library ${curl_folder}/build/lib/libcurl.a)
set(curl_options BUILD_CURL_EXE BUILD_SHARED_LIBS BUILD_TESTING CURL_USE_LIBPSL CURL_USE_LIBSSH2
  CURL_ZLIB ENABLE_THREADED_RESOLVER PICKY_COMPILER USE_LIBIDN2)
list(TRANSFORM curl_options REPLACE ".+" "-D\\0=OFF")
foreach(feature ALTSVC COOKIES CRYPTO_AUTH DOH HSTS MIME NETRC NTLM OPENSSL_AUTO_LOAD_CONFIG)
  list(APPEND curl_options -DCURL_DISABLE_${feature}=ON)
endforeach()
if(CMAKE_CROSSCOMPILING)
  list(APPEND curl_options -DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_C_FLAGS=${CMAKE_C_FLAGS}")
endif()
ExternalProject_Add(curl_build
  SOURCE_DIR ${curl_folder}/source
  BINARY_DIR ${curl_folder}/build
  CMAKE_ARGS ${curl_options} -DHTTP_ONLY=ON -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none
             -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
             -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DOPENSSL_SSL_LIBRARY=${ssl_library_file}
             -DOPENSSL_CRYPTO_LIBRARY=${crypto_library_file} -DOPENSSL_INCLUDE_DIR=/usr/include
  INSTALL_COMMAND ""
  BUILD_BYPRODUCTS ${curl_library}
  LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)

add_library(curl STATIC IMPORTED)
set_target_properties(curl PROPERTIES
  IMPORTED_LOCATION ${curl_library}
  INTERFACE_INCLUDE_DIRECTORIES ${curl_folder}/source/include
  INTERFACE_LINK_LIBRARIES "${ssl_library_file};${crypto_library_file}")
add_dependencies(curl curl_build)
