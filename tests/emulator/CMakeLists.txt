add_library(emulator STATIC arithmetic.c emulator.c memory.c ordering.c program.c scheduler.c
                            synchronise.c traffic.c warp.c)
target_link_libraries(emulator PUBLIC test_support)
target_compile_options(emulator PRIVATE -fwrapv -ffp-contract=off -fno-strict-aliasing)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Without FMA instructions every lane's multiply-add is a library call.
  target_compile_options(emulator PRIVATE -mavx2 -mfma)
endif()

foreach(part block grid)
  add_executable(test_emulator_${part} test_${part}.c rig.c)
  target_link_libraries(test_emulator_${part} PRIVATE emulator ${CMOCKA_LIBRARY})
  add_test(NAME emulator_${part} COMMAND test_emulator_${part})
endforeach()
