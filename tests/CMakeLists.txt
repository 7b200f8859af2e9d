pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC mathaudit_audit PkgConfig::CMOCKA)
# cmocka's macros convert every operand to an unsigned type.
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:C>:-Wno-sign-conversion>)

# One program for each file. A test finds its data at data/NAME, relative to where it runs.
foreach(label IN ITEMS unit gpu)
  file(GLOB programs CONFIGURE_DEPENDS ${label}/*.c)
  foreach(source IN LISTS programs)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${label}_${name} "${source}")
    target_link_libraries(${label}_${name} PRIVATE test_support)
    add_test(NAME ${label}_${name} COMMAND ${label}_${name}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${label}_${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
