# The library and tests/cpu, cross-built for aarch64 and run under qemu: make test-aarch64
cmake_minimum_required(VERSION 3.20)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
project(defft_aarch64 LANGUAGES C)

set(CMAKE_BUILD_TYPE Release)
set(DEFFT_LIBRARY_ONLY ON CACHE BOOL "")
add_subdirectory(../../.. defft EXCLUDE_FROM_ALL)

enable_testing()
add_compile_definitions(_GNU_SOURCE)
add_subdirectory(.. cpu)
