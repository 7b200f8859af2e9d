// A named set of floating-point flags.
#pragma once

#include "compile/float_mode.h"
#include "core/error.h"

typedef struct {
    const char *name;
    const char **flags;
    bool is_users_own;
} Variant;

// The names that variant_named() knows, and NULL past the last.
const char *variant_name_at(size_t index);

Variant *variant_named(const char *name, GError **error);

// The variant as-built, from the floating-point flags of the user's project.
Variant *variant_as_built(const char **flags);

// From "NAME=FLAGS", with the flags split as a shell would split them.
Variant *variant_of_definition(const char *definition, GError **error);

// The one of a list that has this name, or NULL.
Variant *variant_among(Variant **variants, const char *name);

// The flags as a definition spells them.
const char *variant_flags_text(const Variant *variant);

FloatMode variant_mode(const Variant *variant);
