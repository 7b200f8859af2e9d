# Device code reaches the program as images that it loads by name, whether nvcc made them at build
# time or NVRTC at run time. No kernel symbol is linked, so two builds can never be merged into one.

set(MATHAUDIT_ALL_ARCHITECTURES 75 80 90 120)
set(MATHAUDIT_ARCHITECTURES "${MATHAUDIT_ALL_ARCHITECTURES}" CACHE STRING
  "GPU architectures to hold machine code for, which may be none")
set(MATHAUDIT_MODELLED_ARCHITECTURE 90)
configure_file("${CMAKE_CURRENT_LIST_DIR}/same_toolkit.h.in" "${PROJECT_BINARY_DIR}/same_toolkit.h" @ONLY)

# nvcc looks for its parts beside the path that it is called by, and in a conda environment CMake
# may find a link to it. A link to another program, such as a compiler cache, has to stay one.
file(REAL_PATH "${CUDAToolkit_NVCC_EXECUTABLE}" MATHAUDIT_NVCC)
if(NOT MATHAUDIT_NVCC MATCHES "/nvcc$")
  set(MATHAUDIT_NVCC "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()

# Adds `file` to `target` as the C object `const Embedded name`.
function(mathaudit_embed target name file)
  get_filename_component(file "${file}" ABSOLUTE)
  set(source "${PROJECT_BINARY_DIR}/embedded/${name}.c")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/embed.c.in" "${source}" @ONLY)
  # The assembler reads the file, which neither the compiler nor a compiler cache would notice.
  add_custom_command(OUTPUT "${source}.o"
    COMMAND "${CMAKE_C_COMPILER}" -fPIC -I "${PROJECT_SOURCE_DIR}/audit" -c "${source}" -o "${source}.o"
    DEPENDS "${source}" "${file}" VERBATIM)
  target_sources(${target} PRIVATE "${source}.o")
endfunction()

set(MATHAUDIT_NVCC_COMMAND
  "${CMAKE_COMMAND}" -E env --unset=NVCC_APPEND_FLAGS --unset=NVCC_PREPEND_FLAGS
  ${CMAKE_CUDA_COMPILER_LAUNCHER} "${MATHAUDIT_NVCC}" -std=c++17
  -I "${PROJECT_SOURCE_DIR}/audit" -I "${PROJECT_SOURCE_DIR}/kernels"
  -I "${PROJECT_SOURCE_DIR}/kernels/include" -include "${PROJECT_BINARY_DIR}/same_toolkit.h")
if(MATHAUDIT_WERROR)
  list(APPEND MATHAUDIT_NVCC_COMMAND --Werror=all-warnings)
endif()

# Embeds as `name` the file `output` that nvcc makes of `source` with the flags that follow.
function(mathaudit_embed_compiled target name source output)
  set(folder "${PROJECT_BINARY_DIR}/device/${name}")
  set(output "${folder}/${output}")
  file(MAKE_DIRECTORY "${folder}")
  # nvcc does not escape spaces in a dependency file's target, and the image would never be current.
  string(REPLACE " " "\\ " escaped "${output}")
  add_custom_command(OUTPUT "${output}"
    COMMAND ${MATHAUDIT_NVCC_COMMAND} ${ARGN} -MD -MF "${folder}/image.d" -MT "${escaped}"
      -o "${output}" "${source}"
    DEPENDS "${source}" DEPFILE "${folder}/image.d"
    COMMENT "Compiling device code ${name}" VERBATIM)
  mathaudit_embed(${target} ${name} "${output}")
endfunction()

# A test that `source` compiles for the archive's targets that this build leaves out. Nothing runs
# that code, so it is not optimised.
function(mathaudit_test_other_targets name source)
  set(others ${MATHAUDIT_ALL_ARCHITECTURES})
  list(REMOVE_ITEM others "" ${MATHAUDIT_ARCHITECTURES})
  if(NOT MATHAUDIT_TESTS OR NOT others)
    return()
  endif()
  list(TRANSFORM others REPLACE ".+" "-gencode=arch=compute_\\0,code=sm_\\0")
  set(quickly -Xptxas=-O0)
  if(CUDAToolkit_VERSION_MAJOR GREATER_EQUAL 13)
    set(quickly --Ofast-compile=max)
  endif()
  add_test(NAME build_targets_${name} COMMAND ${MATHAUDIT_NVCC_COMMAND} -fatbin ${others} ${quickly}
    ${ARGN} -o "${PROJECT_BINARY_DIR}/device/${name}/other_targets.fatbin" "${source}")
  set_tests_properties(build_targets_${name} PROPERTIES LABELS build)
endfunction()

# mathaudit_device_image(target name source [CATALOGUE] [PTX_FOR arch...] [FLAGS ...])
# Embeds the fatbin of `source` as `name`. It holds machine code for MATHAUDIT_ARCHITECTURES, and PTX
# from which the driver compiles for any other GPU.
#
# A CATALOGUE is code under audit, so on another GPU the program compiles it as it does a user's.
# Its functions, without the kernels around them, are embedded for the emulator as `name_ptx`.
function(mathaudit_device_image target name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "CATALOGUE" "" "PTX_FOR;FLAGS")
  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${PROJECT_BINARY_DIR}/device/${name}")
  file(MAKE_DIRECTORY "${folder}")

  if(MATHAUDIT_MODELLED_ARCHITECTURE IN_LIST MATHAUDIT_ARCHITECTURES)
    list(APPEND arg_PTX_FOR ${MATHAUDIT_MODELLED_ARCHITECTURE})
  endif()
  if(arg_CATALOGUE)
    mathaudit_embed_compiled(${target} ${name}_ptx "${source}" functions.ptx -ptx
      -arch=compute_${MATHAUDIT_MODELLED_ARCHITECTURE} -DMA_WITHOUT_KERNELS ${arg_FLAGS})
    mathaudit_test_other_targets(${name} "${source}" -DMA_WITHOUT_KERNELS ${arg_FLAGS})
  else()
    list(GET MATHAUDIT_ALL_ARCHITECTURES 0 oldest)
    list(APPEND arg_PTX_FOR ${oldest})
    mathaudit_test_other_targets(${name} "${source}" ${arg_FLAGS})
  endif()

  list(TRANSFORM MATHAUDIT_ARCHITECTURES REPLACE ".+" "-gencode=arch=compute_\\0,code=sm_\\0"
    OUTPUT_VARIABLE targets)
  foreach(arch IN LISTS arg_PTX_FOR)
    list(APPEND targets -gencode=arch=compute_${arch},code=compute_${arch})
  endforeach()
  list(REMOVE_DUPLICATES targets)
  if(targets)
    mathaudit_embed_compiled(${target} ${name} "${source}" image.fatbin -fatbin ${targets}
      ${arg_FLAGS} -Xfatbin=-compress-all --keep --keep-dir "${folder}")
  else()
    file(CONFIGURE OUTPUT "${folder}/empty" CONTENT "")
    mathaudit_embed(${target} ${name} "${folder}/empty")
  endif()
endfunction()
