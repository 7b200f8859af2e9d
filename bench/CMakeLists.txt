# The yardstick of bench/sweep_speed.py. The timing harness in this folder is part of the program.
add_executable(libm_loop libm_loop.c)
target_link_libraries(libm_loop PRIVATE mathaudit_settings)

add_executable(kernel_speed kernel_speed.c)
target_link_libraries(kernel_speed PRIVATE mathaudit_audit)
target_compile_options(kernel_speed PRIVATE -O2)

add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/bench_wrappers"
  COMMAND "${MATHAUDIT_NVCC}" -rdc=true -std=c++17
    -arch=sm_${MATHAUDIT_MODELLED_ARCHITECTURE} -I "${PROJECT_SOURCE_DIR}/kernels"
    -I "${PROJECT_SOURCE_DIR}/kernels/include"
    "${PROJECT_SOURCE_DIR}/bench/wrappers.cu" $<TARGET_FILE:mathaudit_precise>
    -o "${PROJECT_BINARY_DIR}/bench_wrappers"
  DEPENDS "${PROJECT_SOURCE_DIR}/bench/wrappers.cu" mathaudit_precise VERBATIM)
add_custom_target(wrapper_benchmark DEPENDS "${PROJECT_BINARY_DIR}/bench_wrappers")
