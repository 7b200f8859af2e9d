// --set NAME=V[,V...]: the value that the host would copy into a variable on the device.
#pragma once

#include "core/error.h"
#include "core/floats.h"

typedef struct {
    const char *name;
    const char **values;
    Type type;            // of every value, where the user states it; else TYPE_COUNT
    const char *variable; // its full name, once a build has it
} Setting;

// A list, or NULL on failure. Each of the NULL-terminated `texts` holds one or more.
Setting **settings_parse(const char *const *texts, GError **error);

// What follows the user's file, to have the compiler show the layout of the variable `name`.
char *setting_probe(const char *name);

// Writes the values over `bytes`, which are the whole variable's. `probe` is the PTX of the text
// above.
bool setting_fill(const Setting *setting, const char *probe, GByteArray *bytes, GError **error);

// The name by which the host knows a variable of the PTX. NULL for what it cannot set: a function's
// own statics, and the tables and strings of the compiler and its math library.
char *host_name_of(const char *symbol);
