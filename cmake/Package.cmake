# Gives mathaudit::mathaudit and mathaudit_add_gate() both to a project that adds this one, as
# FetchContent does, and to one that finds it installed.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_executable(mathaudit::mathaudit ALIAS mathaudit)
include("${CMAKE_CURRENT_LIST_DIR}/MathauditGate.cmake")

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/mathaudit")
set(package_stem "${PROJECT_BINARY_DIR}/package/mathauditConfig")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/mathauditConfig.cmake.in"
  "${package_stem}.cmake" INSTALL_DESTINATION "${package_folder}"
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file("${package_stem}Version.cmake"
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
if(PROJECT_IS_TOP_LEVEL)
  install(FILES "${package_stem}.cmake" "${package_stem}Version.cmake"
    "${CMAKE_CURRENT_LIST_DIR}/MathauditGate.cmake" DESTINATION "${package_folder}")
endif()
