# The extension module, on the stable ABI. A plain build lays the package out in build/python.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND AND NOT SKBUILD)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/defft)
Python_add_library(defft_python MODULE core.c)
target_compile_definitions(defft_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(defft_python PRIVATE defft_static)
target_link_options(defft_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(defft_python PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so
                                              LIBRARY_OUTPUT_DIRECTORY ${package})
install(TARGETS defft_python LIBRARY DESTINATION defft COMPONENT python EXCLUDE_FROM_ALL)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/defft defft/*.py)
foreach(module ${modules})
  configure_file(defft/${module} ${package}/${module} COPYONLY)
endforeach()
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON) # until both back ends exist
