// The device text that joins the user's code to kernels/harness.cuh.
#pragma once

#include "subject/subject.h"

// The function, at file scope, that holds the user's text. It takes the subject's arguments.
#define GLUE_FUNCTION "mathaudit_glue"

// The headers of the subject's 16-bit types, if it has any.
void glue_add_headers(GString *text, const Signature *signature);

// Defines GLUE_FUNCTION, whose body is `code` if that starts with a brace, and which else returns
// it. A compiler's messages about it give `origin` as the file.
void glue_add_function(GString *text, const Subject *subject, const char *origin, const char *code);

// "mathaudit_glue(ma_0, ma_1)"
char *glue_call(const Signature *signature);

// The MA_SUBJECT whose body is `statements` and then the return of `values`, a NULL-terminated
// list, each converted to `computed` and then to the signature's result type.
char *glue_definition(const Subject *subject, Type computed, const char *statements,
                      const char *const *values);

// Lines that undefine whatever macro would change the text `code`.
void glue_add_undefinitions(GString *text, const char *code);
