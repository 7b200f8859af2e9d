// A named set of floating-point flags.
#pragma once

#include "compile/float_mode.h"
#include "core/error.h"

typedef struct {
    char *name;
    char **flags;
    bool is_users_own;
} Variant;

// The names that variant_named() knows, and NULL past the last.
const char *variant_name_at(size_t index);

Variant *variant_named(const char *name, GError **error);

// The variant as-built, from the floating-point flags of the user's project.
Variant *variant_as_built(char **flags);

// From "NAME=FLAGS", with the flags split as a shell would split them.
Variant *variant_of_definition(const char *definition, GError **error);

Variant *variant_copy(const Variant *variant);
void variant_free(Variant *variant);

// The flags as a definition spells them.
char *variant_flags_text(const Variant *variant);

FloatMode variant_mode(const Variant *variant);
