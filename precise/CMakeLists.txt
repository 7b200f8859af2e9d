# mathaudit::precise, the wrappers of mathaudit/precise.cuh. nvcc is run here and not through CMake's
# CUDA language, so that no project's flags reach it. The library holds machine code and PTX but no
# LTO code, so the flags of a link cannot reach it either.
include(GNUInstallDirs)

set(headers "${PROJECT_SOURCE_DIR}/kernels/include")
add_custom_command(OUTPUT wrappers.o
  COMMAND "${CMAKE_COMMAND}" -E env --unset=NVCC_APPEND_FLAGS --unset=NVCC_PREPEND_FLAGS
    "${MATHAUDIT_NVCC}" -dc -arch=all-major -Xcompiler=-fPIC -I "${headers}"
    -o wrappers.o "${CMAKE_CURRENT_SOURCE_DIR}/wrappers.cu"
  DEPENDS wrappers.cu "${headers}/mathaudit/precise.cuh"
  COMMENT "Compiling the precise wrappers" VERBATIM)

add_library(mathaudit_precise STATIC "${CMAKE_CURRENT_BINARY_DIR}/wrappers.o")
add_library(mathaudit::precise ALIAS mathaudit_precise)
set_target_properties(mathaudit_precise PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(mathaudit_precise INTERFACE "${headers}")

add_library(mathaudit_headers INTERFACE)
add_library(mathaudit::headers ALIAS mathaudit_headers)
target_include_directories(mathaudit_headers INTERFACE "${headers}")

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS mathaudit_precise ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
