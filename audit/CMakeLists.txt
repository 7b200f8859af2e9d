file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/audit/cli/[^/]*$")
add_library(mathaudit_audit STATIC ${sources})
target_link_libraries(mathaudit_audit PUBLIC mathaudit_settings)
