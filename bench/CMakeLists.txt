# The yardstick of bench/sweep_speed.py. The timing harness in this folder is part of the program.
add_executable(libm_loop libm_loop.c)
target_link_libraries(libm_loop PRIVATE mathaudit_settings)
