cmake_minimum_required(VERSION 3.22)
project(mathaudit VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "What --use_fast_math does to CUDA code, and what it gains")

option(MATHAUDIT_TESTS "Build the tests, benchmarks and examples" OFF)
option(MATHAUDIT_WERROR "Treat compiler warnings as errors" OFF)
option(MATHAUDIT_SANITIZE "Build host code with ASan and UBSan" OFF)
set(MATHAUDIT_OPTIMIZATION "" CACHE STRING "One level for all host code, such as -O0")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  # In a parent that exports none, `-p` would find a database with only these files.
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# 12.8 is the first toolkit with sm_120 and with cudaLibraryLoadData.
find_package(CUDAToolkit 12.8 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(benchmark 1.7 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 gio-2.0 jansson mpfr>=4.1 gmp)

include(cmake/DeviceCode.cmake)
cmake_path(GET MATHAUDIT_NVCC PARENT_PATH nvcc_folder)
if(NOT EXISTS "${nvcc_folder}/nvcc.profile")
  # A script that calls nvcc may lie anywhere.
  set(nvcc_folder "${CUDAToolkit_BIN_DIR}")
endif()
cmake_path(GET nvcc_folder PARENT_PATH toolkit_folder)
list(TRANSFORM MATHAUDIT_ARCHITECTURES REPLACE "^([0-9]+).*" "\\1, " OUTPUT_VARIABLE built_for)
list(JOIN built_for "" built_for)
configure_file(cmake/config.h.in config.h @ONLY)

add_library(mathaudit_settings INTERFACE)
target_include_directories(mathaudit_settings INTERFACE
  audit kernels "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
target_compile_definitions(mathaudit_settings INTERFACE _GNU_SOURCE)
# The auditor's arithmetic is exactly what its source says, whatever flags a parent project sets.
target_compile_options(mathaudit_settings INTERFACE
  -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
  -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
  $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
  $<$<BOOL:${MATHAUDIT_WERROR}>:-Werror> ${MATHAUDIT_OPTIMIZATION})
if(NOT PROJECT_IS_TOP_LEVEL)
  # Sweeps need optimised code in any parent's build type, and a parent's -ffast-math or -Ofast
  # would link start-up code that flushes subnormals.
  target_compile_options(mathaudit_settings BEFORE INTERFACE -O3)
  target_link_options(mathaudit_settings INTERFACE -O3 -fno-fast-math -fno-unsafe-math-optimizations)
endif()
target_link_libraries(mathaudit_settings INTERFACE
  PkgConfig::LIBRARIES OpenMP::OpenMP_C CUDA::cudart_static m ${CMAKE_DL_LIBS})
if(MATHAUDIT_SANITIZE)
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(mathaudit_settings INTERFACE
    "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:MATHAUDIT_UNSANITIZED>>>:${sanitize}>")
  target_link_options(mathaudit_settings INTERFACE ${sanitize})
endif()

# Reading GLib's headers is half the work of compiling most files. A compiler cache does better
# without them precompiled.
function(mathaudit_precompile_headers target)
  if(NOT CMAKE_C_COMPILER_LAUNCHER)
    set(headers glib jansson math stdbool stdint stdlib string)
    list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:C>:<\\0.h$<ANGLE-R>>")
    target_precompile_headers(${target} PRIVATE ${headers})
  endif()
endfunction()

if(MATHAUDIT_TESTS)
  enable_testing()
endif()
add_subdirectory(audit)
add_subdirectory(precise)
include(cmake/Package.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(MATHAUDIT_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
