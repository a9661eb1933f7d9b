# A user's project, built by check_install.sh against the installed package.
cmake_minimum_required(VERSION 3.20)
project(consumer C)
find_package(defft 0.1 REQUIRED)
foreach(library defft defft_static)
  add_executable(with_${library} main.c)
  target_link_libraries(with_${library} PRIVATE defft::${library})
endforeach()
