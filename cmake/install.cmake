# Installs the libraries, the header, a CMake package and a pkg-config file. All can be moved.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/defft)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(TARGETS defft defft_static EXPORT defft)
install(FILES include/defft.h TYPE INCLUDE)
install(EXPORT defft NAMESPACE defft:: FILE defft-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(defft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/defft-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN system_libraries " -l" private_libraries)
configure_file(cmake/defft.pc.in defft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/defft.pc DESTINATION ${pkgconfig_dir})
