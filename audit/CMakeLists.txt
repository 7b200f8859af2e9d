file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/audit/(cli|cudart|inject)/[^/]*$")
add_library(mathaudit_audit STATIC ${sources})
target_link_libraries(mathaudit_audit PUBLIC mathaudit_settings)
# The stand-in for the CUDA runtime is a shared library of the same objects, and exports none of them.
set_target_properties(mathaudit_audit PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
mathaudit_precompile_headers(mathaudit_audit)
mathaudit_embed_compiled(mathaudit_audit precise_routines_ptx "${CMAKE_CURRENT_SOURCE_DIR}/launch/routines.cu"
  routines.ptx -ptx -rdc=true -arch=compute_${MATHAUDIT_MODELLED_ARCHITECTURE})
list(GET MATHAUDIT_ALL_ARCHITECTURES 0 oldest)
mathaudit_embed_compiled(mathaudit_audit guard_checks_ptx "${CMAKE_CURRENT_SOURCE_DIR}/shadow/checks.cu"
  checks.ptx -ptx -rdc=true -arch=compute_${oldest})
mathaudit_embed_compiled(mathaudit_audit saved_pages_ptx "${CMAKE_CURRENT_SOURCE_DIR}/shadow/pages.cu"
  pages.ptx -ptx --fmad=false -arch=compute_${oldest})
mathaudit_device_image(mathaudit_audit sfu_probe_image gpu/sfu_probe.cu PTX_FOR 90)
mathaudit_device_image(mathaudit_audit texture_image ../kernels/texture/fetch.cu)
mathaudit_embed(mathaudit_audit recorded_textures ../results/texture-timings.json)

file(GLOB rule_pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/rules/*.md")
foreach(page IN LISTS rule_pages)
  get_filename_component(rule "${page}" NAME_WE)
  string(MAKE_C_IDENTIFIER "page_${rule}" name)
  mathaudit_embed(mathaudit_audit ${name} "${page}")
endforeach()
mathaudit_device_image(mathaudit_audit judge_image ../kernels/judge/judge.cu FLAGS --fmad=false)
mathaudit_device_image(mathaudit_audit oracle_image ../kernels/judge/oracle.cu FLAGS --fmad=false)
mathaudit_device_image(mathaudit_audit precise_unit ../precise/unit.cu CATALOGUE)
mathaudit_device_image(mathaudit_audit fast_unit ../fast/unit.cu CATALOGUE FLAGS --use_fast_math)
mathaudit_embed(mathaudit_audit html_css report/html/report.css)
mathaudit_embed(mathaudit_audit html_script report/html/report.js)
mathaudit_embed(mathaudit_audit html_symbols report/html/symbols.svg)
mathaudit_embed(mathaudit_audit abi_text ../kernels/abi.h)
mathaudit_embed(mathaudit_audit harness_text ../kernels/harness.cuh)
mathaudit_embed(mathaudit_audit layout_text ../kernels/layout.cuh)
mathaudit_embed(mathaudit_audit prototype_text ../kernels/prototype.cuh)
mathaudit_embed(mathaudit_audit wrappers_text ../precise/wrappers.cu)
file(GLOB public_headers CONFIGURE_DEPENDS ../kernels/include/mathaudit/*.cuh)
foreach(header IN LISTS public_headers)
  get_filename_component(name "${header}" NAME_WE)
  mathaudit_embed(mathaudit_audit ${name}_header "${header}")
endforeach()
foreach(type IN ITEMS f16 bf16 f32 f64)
  mathaudit_embed(mathaudit_audit recorded_${type} ../results/catalogue-${type}.json)
endforeach()

target_sources(mathaudit_audit PRIVATE ../bench/estimate.c ../bench/shim.cpp ../bench/throughput.c
  ../bench/timer.c)
target_link_libraries(mathaudit_audit PRIVATE benchmark::benchmark)

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(mathaudit ${commands})
mathaudit_embed(mathaudit man_page_ending cli/man_page_ending.roff)
mathaudit_embed(mathaudit completion_script cli/completion.bash)
target_link_libraries(mathaudit PRIVATE mathaudit_audit)
set_target_properties(mathaudit PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
mathaudit_precompile_headers(mathaudit)
include(../cmake/StandIn.cmake)
include(../cmake/Inject.cmake)

# These folders run once a command, not once an input, and compile in half the time at -O1.
if(NOT MATHAUDIT_OPTIMIZATION AND (CMAKE_BUILD_TYPE MATCHES "^Rel" OR NOT PROJECT_IS_TOP_LEVEL))
  set(cold ${sources} ${commands})
  list(FILTER cold INCLUDE REGEX
    "/audit/(cli|compile|diff|explain|expr|gate|measure|plan|project|report|result|rewrite|run|saved|scan|shard|subject|tune)/(html/)?[^/]*$")
  set_property(SOURCE ${cold} APPEND PROPERTY COMPILE_OPTIONS -O1)
endif()

# The sanitizers undo the vector loops of a sweep, which then takes 14 times as long. The program
# gets plain copies of them, and the unit tests keep the library's sanitized ones.
if(MATHAUDIT_SANITIZE)
  set(loops ${sources})
  list(FILTER loops INCLUDE REGEX
    "/(emu/(lanes|ops_float|ops_integer|sfu|sfu_interpolate)|reference/(columns|ball_[a-z]+)|sweep/(sieve|vector_judge)|core/fill)\\.c$")
  add_library(mathaudit_loops OBJECT ${loops})
  target_link_libraries(mathaudit_loops PRIVATE mathaudit_settings)
  set_property(TARGET mathaudit_loops PROPERTY MATHAUDIT_UNSANITIZED ON)
  target_compile_options(mathaudit_loops PRIVATE -O3)
  target_link_libraries(mathaudit PRIVATE mathaudit_loops)
endif()
