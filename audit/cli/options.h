// The one table of options, and the values given for them.
#pragma once

#include "core/error.h"

#include <stdint.h>

// A command takes the options of some groups.
typedef enum {
    GROUP_SUBJECT = 1 << 0,
    GROUP_POINTS = 1 << 1,
    GROUP_DOMAIN = 1 << 2,
    GROUP_BUILDS = 1 << 3,
    GROUP_MACHINE = 1 << 4,
    GROUP_AUDIT = 1 << 5,
    GROUP_LIST = 1 << 6,
    GROUP_DOCTOR = 1 << 7,
    GROUP_TEXTURE = 1 << 8,
    GROUP_SCAN = 1 << 9,
    GROUP_LIMITS = 1 << 10,
    GROUP_GATE = 1 << 11,
    GROUP_SHARD = 1 << 12,
    GROUP_CHECK = 1 << 13,
    GROUP_OUTPUT = 1 << 14,
    GROUP_RUN = 1 << 15,
    GROUP_RUN_LIMITS = 1 << 16,
    GROUP_TUNE = 1 << 17,
} OptionGroup;

typedef struct {
    const char *name;  // a name of one letter is a short option
    const char *value; // what --help calls its value; NULL for a switch
    unsigned groups;
    bool repeats;
    const char *help;
} Option;

// Ends with an option whose name is NULL.
extern const Option option_table[];

typedef struct {
    GHashTable *values;       // name to list of texts
    const char **operands;    // the words that are no option
    const char **passthrough; // the words after "--"
} Options;

Options *options_new(void);

// What is typed before the name: "--", or "-" for a short option.
const char *option_dashes(const char *name);

bool option_takes_path(const Option *option);

// The option of these groups with this name. The error suggests the nearest.
const Option *option_find(const char *name, unsigned groups, GError **error);

// `value` is "" for a switch. Giving twice an option that does not repeat is an error.
bool options_add(Options *options, const Option *option, const char *value, GError **error);

// `argv[0]` is skipped.
bool options_parse(Options *options, int argc, char **argv, unsigned groups, GError **error);

bool options_has(const Options *options, const char *name);
const char *options_text(const Options *options, const char *name);         // or NULL
const char *const *options_texts(const Options *options, const char *name); // never NULL

// Every value, split at commas, without blanks around the items.
const char **options_list(const Options *options, const char *name);

// The operands, and then the words after "--".
const char **options_files(const Options *options);

// Takes decimals and 2^N. Leaves `value` alone if the option was not given.
bool options_count(const Options *options, const char *name, uint64_t least, uint64_t most,
                   uint64_t *value, GError **error);
