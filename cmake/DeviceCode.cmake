# Device code reaches the program as images that it loads by name, whether nvcc made them at build
# time or NVRTC at run time. No kernel symbol is linked, so two builds can never be merged into one.

set(MATHAUDIT_ARCHITECTURES "75;80;90;120" CACHE STRING "GPU architectures to build for")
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

# mathaudit_device_image(target name source [WITH_PTX] [FLAGS ...])
# Embeds the fatbin of `source` as `name`, and WITH_PTX the emulator's PTX as `name_ptx`.
function(mathaudit_device_image target name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "WITH_PTX" "" "FLAGS")
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(stem "${source}" NAME_WE)
  set(folder "${PROJECT_BINARY_DIR}/device/${name}")
  file(MAKE_DIRECTORY "${folder}")

  set(architectures ${MATHAUDIT_ARCHITECTURES} ${MATHAUDIT_MODELLED_ARCHITECTURE})
  list(REMOVE_DUPLICATES architectures)
  list(SORT architectures COMPARE NATURAL)
  set(targets)
  foreach(arch IN LISTS architectures)
    if(arch EQUAL MATHAUDIT_MODELLED_ARCHITECTURE)
      list(APPEND targets "-gencode=arch=compute_${arch},code=[sm_${arch},compute_${arch}]")
    else()
      list(APPEND targets "-gencode=arch=compute_${arch},code=sm_${arch}")
    endif()
  endforeach()

  # nvcc names a kept file after the architecture only when there are several.
  list(LENGTH architectures count)
  set(ptx "${folder}/${stem}.ptx")
  if(count GREATER 1)
    set(ptx "${folder}/${stem}.compute_${MATHAUDIT_MODELLED_ARCHITECTURE}.ptx")
  endif()

  # nvcc does not escape spaces in a dependency file's target, and the image would never be current.
  if(folder MATCHES " ")
    string(REPLACE " " "\\ " escaped "${folder}/image.fatbin")
    list(APPEND arg_FLAGS -MT "${escaped}")
  endif()

  add_custom_command(OUTPUT "${folder}/image.fatbin" "${ptx}"
    COMMAND "${CMAKE_COMMAND}" -E env --unset=NVCC_APPEND_FLAGS --unset=NVCC_PREPEND_FLAGS
      ${CMAKE_CUDA_COMPILER_LAUNCHER}
      "${MATHAUDIT_NVCC}" -fatbin -std=c++17 ${targets} ${arg_FLAGS}
      $<$<BOOL:${MATHAUDIT_WERROR}>:--Werror=all-warnings> -Xfatbin=-compress-all
      -I "${PROJECT_SOURCE_DIR}/audit" -I "${PROJECT_SOURCE_DIR}/kernels"
      -I "${PROJECT_SOURCE_DIR}/kernels/include" --keep --keep-dir "${folder}"
      -include "${PROJECT_BINARY_DIR}/same_toolkit.h"
      -MD -MF "${folder}/image.d" -o "${folder}/image.fatbin" "${source}"
    DEPENDS "${source}" DEPFILE "${folder}/image.d"
    COMMENT "Compiling device code ${name}" COMMAND_EXPAND_LISTS VERBATIM)
  mathaudit_embed(${target} ${name} "${folder}/image.fatbin")
  if(arg_WITH_PTX)
    mathaudit_embed(${target} ${name}_ptx "${ptx}")
  endif()
endfunction()
