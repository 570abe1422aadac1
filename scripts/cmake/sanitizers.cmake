# Builds everything with AddressSanitizer and UBSan, and for libFuzzer. See docs/testing.md.

if(MPIREQ_SANITIZE OR MPIREQ_FUZZ)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(MPIREQ_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
