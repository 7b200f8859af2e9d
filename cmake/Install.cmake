# `cmake --install`, and the archive that `cpack` makes of it. Both hold the shared libraries that
# the program needs, so they run from any folder of a machine that allows no installs.

set(library_folder "lib/mathaudit")
file(RELATIVE_PATH to_libraries "/${CMAKE_INSTALL_BINDIR}" "/${library_folder}")
# One search path serves both trees. To make room for another, CMake would pad the build tree's with
# empty entries, and these load libraries from whatever folder the program is run in.
set_target_properties(mathaudit PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}"
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
# Unlike RUNPATH, RPATH also serves the libraries' own dependencies.
target_link_options(mathaudit PRIVATE LINKER:--disable-new-dtags)

install(TARGETS mathaudit RUNTIME_DEPENDENCY_SET libraries)
install(TARGETS mathaudit-cudart mathaudit-driver DESTINATION "${library_folder}/stand-in")
if(TARGET mathaudit-inject)
  install(TARGETS mathaudit-inject DESTINATION "${library_folder}/inject")
endif()
# The C library and the system's C++ runtime must be the machine's own, as the driver uses them too.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION "${library_folder}"
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|mvec|dl|rt|pthread|resolv|util)\\.so"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib.*/lib(stdc\\+\\+|gcc_s)\\.so")
install(DIRECTORY kernels/include/ TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY results TYPE DOC FILES_MATCHING PATTERN "*.md")
install(FILES README.md TYPE DOC)
include(cmake/Documents.cmake)
install(CODE "execute_process(COMMAND \"${PROJECT_SOURCE_DIR}/scripts/copy-licences\"
  \"$<TARGET_FILE:mathaudit>\" \"${toolkit_folder}\"
  \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${library_folder}\" COMMAND_ERROR_IS_FATAL ANY)")

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "mathaudit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
