# The libraries that `mathaudit run` puts into a user's program: stand-ins for the shared CUDA runtime
# and for the driver. They lie alone in a folder, since that goes on the program's search path.

set(stand_in_folder "${PROJECT_BINARY_DIR}/stand-in")
set(generated "${PROJECT_BINARY_DIR}/stand-in-sources")

# Builds a library that exports `names`. Those that no source defines end the run as `unknown`.
function(mathaudit_stand_in target names version)
  list(TRANSFORM names REPLACE ".+" "LACKING(\\0)" OUTPUT_VARIABLE stubs)
  list(JOIN stubs "\n" stubs)
  file(CONFIGURE OUTPUT "${generated}/${target}.c" @ONLY CONTENT [[
void runtime_lacks(const char *function);
#define LACKING(name) void name(void); __attribute__((weak)) void name(void) { runtime_lacks(#name); }
@stubs@
]])
  list(APPEND names ${ARGN})
  file(CONFIGURE OUTPUT "${generated}/${target}.map" @ONLY CONTENT "@version@ { global: @names@; local: *; };\n")
  add_library(${target} MODULE "${generated}/${target}.c")
  target_link_libraries(${target} PRIVATE mathaudit_audit)
  # The program that loads it has its own search path, which does not serve this library's needs.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${generated}/${target}.map"
    LINKER:--as-needed,--gc-sections,--disable-new-dtags,-Bsymbolic,-z,defs,-z,nodelete)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${stand_in_folder}"
    LINK_DEPENDS "${generated}/${target}.map"
    INSTALL_RPATH "$ORIGIN/.." BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(mathaudit ${target})
endfunction()

# The runtime exports what the toolkit's own does, under the same soname and symbol version.
set(soname "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
get_target_property(real_runtime CUDA::cudart IMPORTED_LOCATION)
execute_process(COMMAND "${CMAKE_NM}" -D --defined-only "${real_runtime}"
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" names "${symbols}")
list(TRANSFORM names REPLACE " T " "")
# With --default-stream per-thread, calls have other names. Every stream is served alike.
set(aliases ${names})
list(FILTER aliases INCLUDE REGEX "_pt(ds|sz)$")
list(REMOVE_ITEM names ${aliases})
mathaudit_stand_in(mathaudit-cudart "${names}" ${soname} ${aliases})
list(TRANSFORM aliases REPLACE "(.+)_pt(ds|sz)$" "LINKER:--defsym=\\0=\\1")
target_link_options(mathaudit-cudart PRIVATE ${aliases} LINKER:-soname,${soname})

file(GLOB runtime_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/audit/cudart/*.c")
list(FILTER runtime_sources EXCLUDE REGEX "/driver\\.c$")
target_sources(mathaudit-cudart PRIVATE ${runtime_sources})
target_include_directories(mathaudit-cudart PRIVATE "${generated}")
target_compile_definitions(mathaudit-cudart PRIVATE CUDA_ENABLE_DEPRECATED)

find_file(MATHAUDIT_DRIVER_TYPES driver_types.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(STRINGS "${MATHAUDIT_DRIVER_TYPES}" lines REGEX "^ *cuda(Success|Error[A-Za-z0-9]+) *=")
string(REGEX MATCHALL "cuda[A-Za-z0-9]+ *=" errors "${lines}")
list(TRANSFORM errors REPLACE "([A-Za-z0-9]+) *=" "ERROR_NAME(\\1)")
list(JOIN errors "\n" errors)
file(CONFIGURE OUTPUT "${generated}/stand_in_errors.h" CONTENT "${errors}\n")

# The driver exports whatever its header names.
cmake_path(REPLACE_FILENAME MATHAUDIT_DRIVER_TYPES cuda.h OUTPUT_VARIABLE driver_header)
file(STRINGS "${driver_header}" lines REGEX "CUDAAPI +cu[A-Z]|#define +cu[A-Z]")
string(REGEX MATCHALL "cu[A-Z][A-Za-z0-9_]+" names "${lines}")
list(REMOVE_DUPLICATES names)
mathaudit_stand_in(mathaudit-driver "${names}" "")
target_sources(mathaudit-driver PRIVATE "${PROJECT_SOURCE_DIR}/audit/cudart/driver.c")
target_link_options(mathaudit-driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(mathaudit-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
