// The device text that joins the user's code to kernels/harness.cuh.
#pragma once

#include "subject/shape.h"
#include "subject/subject.h"

// The function, at file scope, that holds the user's text.
#define GLUE_FUNCTION "mathaudit_glue"

typedef struct {
    const char *prelude;        // whole lines that go first
    const Prototype *prototype; // its result is what the value is first converted to
    const char *code;           // a body if it starts with a brace, and else an expression
    const char *origin;         // what a compiler's messages about it give as the file
} Glue;

// The prelude, and then the definition of GLUE_FUNCTION.
char *glue_text(const Glue *glue);

// Sets the subject's prelude and definition. Its signature has the prototype's scalars.
void glue_attach(const Glue *glue, Subject *subject);

// As above, for code that takes the subject's own arguments and gives a scalar of `computed`.
void glue_attach_scalar(Glue glue, Type computed, Subject *subject);

// Lines that undefine whatever macro would change the text `code`.
void glue_add_undefinitions(GString *text, const char *code);
