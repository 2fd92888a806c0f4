/* Sets apart the code of the libraries that the tracing loop never calls, so that footing.cpp need
   not keep it in memory. */
SECTIONS {
  .text.spared : {
    lockblame_spared_start = .;
    *libcrypto.a:(.text .text.*) *libssl.a:(.text .text.*) *libsqlite3.a:(.text .text.*)
    *libarchive.a:(.text .text.*) *libzstd.a:(.text .text.*) *liblzma.a:(.text .text.*)
    *libncursesw.a:(.text .text.*) *libtinfo.a:(.text .text.*)
    lockblame_spared_end = .;
  }
} INSERT BEFORE .text;
