# The library that `mathaudit run` injects into a user's program on a GPU. It needs CUPTI's headers,
# and opens CUPTI itself at run time.

find_path(MATHAUDIT_CUPTI_INCLUDE cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
  "${toolkit_folder}/extras/CUPTI/include")
if(NOT MATHAUDIT_CUPTI_INCLUDE OR NOT TARGET CUDA::cuda_driver)
  message(STATUS "The toolkit lacks CUPTI or the driver's stub: `mathaudit run` will only emulate")
  return()
endif()

file(GLOB inject_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/audit/inject/*.c")
add_library(mathaudit-inject MODULE ${inject_sources})
target_include_directories(mathaudit-inject SYSTEM PRIVATE "${MATHAUDIT_CUPTI_INCLUDE}")
target_link_libraries(mathaudit-inject PRIVATE mathaudit_audit CUDA::cuda_driver)
# It is the driver that loads it, so the driver's own name is never searched for.
set(exports "${PROJECT_BINARY_DIR}/inject.map")
file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: InitializeInjection*; local: *; };\n")
target_link_options(mathaudit-inject PRIVATE "LINKER:--version-script=${exports}"
  LINKER:--as-needed,--gc-sections,--disable-new-dtags,-Bsymbolic,-z,defs,-z,nodelete,-z,lazy)
set_target_properties(mathaudit-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/inject"
  INSTALL_RPATH "$ORIGIN/.." BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(mathaudit mathaudit-inject)
