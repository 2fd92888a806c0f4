/* Sets apart the code and constants that the tracing loop never uses, so that reserves.cpp need not
   keep them in memory.

   Do not list the code of one of lockblame's own object files here, even if only `report` needs it.
   The compiler puts private copies of inline functions into that code, and a template that the
   tracing loop also uses may call those copies. */
SECTIONS {
  .text.spared : {
    lockblame_spared_code = .;
    *libcrypto.a:(.text .text.*) *libssl.a:(.text .text.*) *libsqlite3.a:(.text .text.*)
    *libarchive.a:(.text .text.*) *libzstd.a:(.text .text.*) *liblzma.a:(.text .text.*)
    *libncursesw.a:(.text .text.*) *libtinfo.a:(.text .text.*) *libcurl.a:(.text .text.*)
    *libbz2.a:(.text .text.*) *libelf.a:(.text .text.*)
    /* The parser of the command line. That of TOML is not spared, since it also reads the advice. */
    *(.text._ZN3CLI* .text._ZNK3CLI*)
    lockblame_spared_code_end = .;
  }
} INSERT BEFORE .text;

SECTIONS {
  .rodata.spared : {
    lockblame_spared_data = .;
    *libcrypto.a:(.rodata .rodata.*) *libssl.a:(.rodata .rodata.*) *libsqlite3.a:(.rodata .rodata.*)
    *libtinfo.a:(.rodata .rodata.*) *libcurl.a:(.rodata .rodata.*) *libelf.a:(.rodata .rodata.*)
    *libarchive.a:(.rodata .rodata.*) *libzstd.a:(.rodata .rodata.*) *liblzma.a:(.rodata .rodata.*)
    *libncursesw.a:(.rodata .rodata.*)
    *:page_template.cpp.o(.rodata .rodata.*)
    lockblame_spared_data_end = .;
  }
} INSERT AFTER .rodata;
