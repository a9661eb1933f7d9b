cmake_minimum_required(VERSION 3.20)
project(defft VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wshadow)
add_compile_definitions(_GNU_SOURCE)

# The layers that build-time generators need too.
file(GLOB foundation_sources CONFIGURE_DEPENDS src/base/*.c src/ir/*.c src/math/*.c)
add_library(defft_foundation OBJECT ${foundation_sources})
target_include_directories(defft_foundation PUBLIC include src)
target_link_libraries(defft_foundation PUBLIC m)
