# The Python package: the install component "python", which is what a wheel holds.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND AND NOT SKBUILD)
  return()
endif()

Python_add_library(defft_extension MODULE core.c)
target_compile_definitions(defft_extension PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(defft_extension PRIVATE defft)
set_target_properties(defft_extension PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so
                                                 INSTALL_RPATH $ORIGIN)

set(part COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY defft DESTINATION . ${part} PATTERN __pycache__ EXCLUDE)
install(TARGETS defft_extension defft LIBRARY DESTINATION defft ${part} NAMELINK_SKIP)
install(TARGETS defft_cufft_10 defft_cufft_11 defft_cufft_12
        LIBRARY DESTINATION defft/cufft ${part})

# A plain build lays the package out too, for use with PYTHONPATH=build/python.
add_custom_target(defft_python ALL
  COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR ${CMAKE_COMMAND} --install . --component python
          --prefix ${CMAKE_CURRENT_BINARY_DIR} >install.log)
add_dependencies(defft_python defft_extension defft_cufft)
