pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC mathaudit_audit PkgConfig::CMOCKA)
mathaudit_precompile_headers(test_support)
# cmocka's macros convert every operand to an unsigned type.
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:C>:-Wno-sign-conversion>)
# cmocka 2 deprecates assertions whose replacements version 1 lacks.
if(CMOCKA_VERSION VERSION_GREATER_EQUAL 2)
  target_compile_options(test_support PUBLIC -Wno-deprecated-declarations)
endif()

# One program for each file. A test finds its data at data/NAME, relative to where it runs.
foreach(label IN ITEMS unit gpu)
  file(GLOB programs CONFIGURE_DEPENDS ${label}/*.c)
  foreach(source IN LISTS programs)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${label}_${name} "${source}")
    target_link_libraries(${label}_${name} PRIVATE test_support)
    if(NOT CMAKE_C_COMPILER_LAUNCHER)
      target_precompile_headers(${label}_${name} REUSE_FROM test_support)
    endif()
    add_test(NAME ${label}_${name} COMMAND ${label}_${name}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${label}_${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
    # Processes that share a GPU start many times more slowly, and spoil each other's timing.
    if(label STREQUAL "gpu")
      set_tests_properties(${label}_${name} PROPERTIES RESOURCE_LOCK gpu)
    endif()
  endforeach()
endforeach()

# This one puts the emulator in the place of the GPU, and gives it the PTX that the build kept.
foreach(function IN ITEMS device_open device_load device_kernel device_prepare device_launch
    cudaMalloc cudaMallocAsync cudaFree cudaFreeAsync cudaMemcpy cudaMemcpyAsync cudaMemset cudaMemset2D
    cudaSetDevice cudaDeviceSynchronize cudaStreamCreate cudaStreamSynchronize
    cudaDeviceGetDefaultMemPool cudaMemPoolSetAttribute)
  target_link_options(unit_strips PRIVATE LINKER:--wrap=${function})
endforeach()
set(kept_ptx compute_75.ptx)
if(MATHAUDIT_ARCHITECTURES MATCHES "^(75)?$")
  set(kept_ptx ptx)
endif()
target_compile_definitions(unit_strips PRIVATE
  "JUDGE_PTX=\"${PROJECT_BINARY_DIR}/device/judge_image/judge.${kept_ptx}\""
  "ORACLE_PTX=\"${PROJECT_BINARY_DIR}/device/oracle_image/oracle.${kept_ptx}\"")
set_tests_properties(unit_strips PROPERTIES LABELS "unit;optimised")

# What `gpu_random_kernels --record tests/data/random_kernels/NAME` saved is replayed with no GPU.
file(GLOB recordings CONFIGURE_DEPENDS data/random_kernels/*/options.txt)
foreach(recording IN LISTS recordings)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${recording}")
  file(STRINGS "${recording}" options)
  cmake_path(GET recording PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_test(NAME unit_replay_${name} COMMAND gpu_random_kernels ${options} --replay "${folder}")
  set_tests_properties(unit_replay_${name} PROPERTIES LABELS unit)
endforeach()

# End-to-end tests: each file of cli/ runs the program, on the emulator unless it says otherwise.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(program "MATHAUDIT=$<TARGET_FILE:mathaudit>" PYTHONDONTWRITEBYTECODE=1)
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE test_ "" name ${name})
  file(STRINGS "${script}" both REGEX "BOTH BACK ENDS")
  # .ci/run gives a file to the sanitizers' build, unless it says this.
  file(STRINGS "${script}" optimised REGEX "OPTIMISED BUILD")
  add_test(NAME cli_${name} COMMAND Python3::Interpreter "${script}")
  set_tests_properties(cli_${name} PROPERTIES LABELS cli ENVIRONMENT "${program}" SKIP_RETURN_CODE 77)
  if(optimised)
    set_property(TEST cli_${name} APPEND PROPERTY LABELS optimised)
  endif()
  if(both)
    add_test(NAME gpu_cli_${name} COMMAND Python3::Interpreter "${script}")
    set_tests_properties(gpu_cli_${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu
      ENVIRONMENT "${program};MATHAUDIT_TEST_BACKEND=gpu")
  endif()
endforeach()

# The catalogue keeps NVIDIA's bounds, but for the exceptions that this file lists.
add_test(NAME cli_catalogue COMMAND mathaudit check tests/catalogue.ini --backend emu
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(cli_catalogue PROPERTIES LABELS "cli;optimised")

# Tests of the scripts, the package and the archive. They compile, so the sanitizers leave them out.
file(GLOB scripts CONFIGURE_DEPENDS build/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  string(REPLACE test_ build_ name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter "${script}")
  set_tests_properties(${name} PROPERTIES LABELS build SKIP_RETURN_CODE 77
    ENVIRONMENT "${program};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli")
endforeach()
# The longest test starts first.
set_tests_properties(build_fetch_content PROPERTIES COST 1000)

# scripts/fuzz links these with libFuzzer. Here they are only kept compiling.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzz_targets OBJECT ${fuzz_targets})
target_link_libraries(fuzz_targets PRIVATE test_support)

mathaudit_device_image(gpu_reference reference_probe_image gpu/reference_probe.cu FLAGS -I "${CMAKE_CURRENT_SOURCE_DIR}")
