/* Sets apart the code and constants that the tracing loop never uses, so that reserves.cpp need not
   keep them in memory. */
SECTIONS {
  .text.spared : {
    lockblame_spared_code = .;
    *libcrypto.a:(.text .text.*) *libssl.a:(.text .text.*) *libsqlite3.a:(.text .text.*)
    *libarchive.a:(.text .text.*) *libzstd.a:(.text .text.*) *liblzma.a:(.text .text.*)
    *libncursesw.a:(.text .text.*) *libtinfo.a:(.text .text.*) *libcurl.a:(.text .text.*)
    lockblame_spared_code_end = .;
  }
} INSERT BEFORE .text;

SECTIONS {
  .rodata.spared : {
    lockblame_spared_data = .;
    *libcrypto.a:(.rodata .rodata.*) *libssl.a:(.rodata .rodata.*) *libsqlite3.a:(.rodata .rodata.*)
    *libtinfo.a:(.rodata .rodata.*) *libcurl.a:(.rodata .rodata.*)
    *:page_template.cpp.o(.rodata .rodata.*)
    lockblame_spared_data_end = .;
  }
} INSERT AFTER .rodata;
