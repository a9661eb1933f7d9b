find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(test_support STATIC support/storage.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC defft_internal)

add_subdirectory(emulator)
add_subdirectory(suite)
