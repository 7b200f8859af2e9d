# mathaudit_add_gate(NAME <test> [FILE <gate file> [ONLY <gate>...] [BASELINE <result>]]
#                    [OPTIONS <option>...] [LABELS <label>...])
#
# Adds a CTest test that runs `mathaudit check` on a gate file or, without FILE, `mathaudit` with
# OPTIONS alone. Paths are relative to the current source folder. Any exit status but 0 fails the
# test, so a gate that could not be measured does not pass.
function(mathaudit_add_gate)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;FILE;BASELINE" "ONLY;OPTIONS;LABELS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "mathaudit_add_gate: stray or empty arguments: "
      "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT DEFINED arg_NAME OR NOT (DEFINED arg_FILE OR DEFINED arg_OPTIONS))
    message(FATAL_ERROR "mathaudit_add_gate needs a NAME, and a FILE or OPTIONS")
  endif()

  set(arguments)
  if(DEFINED arg_FILE)
    set(arguments check "${arg_FILE}")
    foreach(gate IN LISTS arg_ONLY)
      list(APPEND arguments "--only=${gate}")
    endforeach()
    if(DEFINED arg_BASELINE)
      list(APPEND arguments "--baseline=${arg_BASELINE}")
    endif()
  elseif(DEFINED arg_ONLY OR DEFINED arg_BASELINE)
    message(FATAL_ERROR "mathaudit_add_gate(${arg_NAME}): ONLY and BASELINE need a FILE")
  elseif(NOT arg_OPTIONS MATCHES
         "(^|;)--(max-(ulp|abs|rel)|deny|within-documented|min-speedup|assert|fail-on|tolerance)(=|;|$)")
    message(FATAL_ERROR "mathaudit_add_gate(${arg_NAME}): OPTIONS has no limit, so the test could "
      "never fail. Add one, such as --max-ulp 4")
  endif()

  add_test(NAME "${arg_NAME}" COMMAND mathaudit::mathaudit ${arguments} ${arg_OPTIONS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST "${arg_NAME}" PROPERTY LABELS mathaudit ${arg_LABELS})
  # A gate uses every core, and one that times needs the GPU to itself.
  set_property(TEST "${arg_NAME}" PROPERTY RESOURCE_LOCK mathaudit)
endfunction()

# mathaudit_add_run_gate(NAME <test> TARGET <executable> [ARGS <argument>...] [OPTIONS <option>...]
#                        [LABELS <label>...])
#
# Adds such a test that runs the whole program with `mathaudit run`. It fails if the flag changes a
# result, unless OPTIONS has another --fail-on. The libraries that hold its kernels need
# EXPORT_COMPILE_COMMANDS, and with no GPU the target needs the shared CUDA runtime.
function(mathaudit_add_run_gate)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;TARGET" "ARGS;OPTIONS;LABELS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_NAME OR NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "mathaudit_add_run_gate needs a NAME and an existing TARGET, and takes "
      "ARGS, OPTIONS and LABELS")
  endif()
  if(NOT arg_OPTIONS MATCHES "(^|;)--fail-on(=|;|$)")
    list(APPEND arg_OPTIONS --fail-on=differs)
  endif()
  set_property(TARGET "${arg_TARGET}" PROPERTY EXPORT_COMPILE_COMMANDS ON)
  add_test(NAME "${arg_NAME}" COMMAND mathaudit::mathaudit run -p "${CMAKE_BINARY_DIR}" ${arg_OPTIONS}
    -- "$<TARGET_FILE:${arg_TARGET}>" ${arg_ARGS} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST "${arg_NAME}" PROPERTY LABELS mathaudit ${arg_LABELS})
  set_property(TEST "${arg_NAME}" PROPERTY RESOURCE_LOCK mathaudit)
endfunction()
