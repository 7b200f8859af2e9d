// Writes the CMake lines that give each unit its flags, and says what else they touch.
#include "tune/tuner.h"

#include "core/strings.h"

static const char *cmake_word(const char *text) {
    return text_matches("^[\\w./+-]+$", text) ? text : text_format("[=[%s]=]", text);
}

// CMake puts a target's objects in CMakeFiles/TARGET.dir. NULL for another build system.
static const char *target_of(const char *output) {
    const char *start = output ? g_strrstr(output, "/CMakeFiles/") : NULL;
    const char *end = start ? strstr(start, ".dir/") : NULL;
    start = end ? start + strlen("/CMakeFiles/") : NULL;
    return start ? text_format("%.*s", (int)(end - start), start) : NULL;
}

static const char **targets_of(const Unit *unit) {
    const char **targets = NULL;
    list_add_once(&targets, target_of(unit->output));
    FOR_EACH (output, unit->twins)
        list_add_once(&targets, target_of(output));
    return targets;
}

static bool is_built_as(const ProgramSource *source, const char *target) {
    return source->binary && g_str_has_suffix(source->binary, text_format("/%s", target));
}

// Those that are tuned programs or, where none has such a name, all.
static const char **tuned_targets(const Tuner *tuner, const Unit *unit) {
    const char **all = targets_of(unit);
    const char **named = NULL;
    FOR_EACH (target, all)
        if (FIND(tuned, tuner->units, FIND(source, tuned->sources, is_built_as(source, target))))
            APPEND(named, target);
    return named ?: all;
}

const char **untuned_targets(const Tuner *tuner, const Unit *unit) {
    const char **all = targets_of(unit);
    const char **tuned = unit_is_tuned(tuner, unit) ? tuned_targets(tuner, unit) : NULL;
    const char **others = NULL;
    FOR_EACH (target, all)
        if (!FIND(own, tuned, text_equal(own, target)))
            APPEND(others, target);
    return others;
}

// The project's own floating-point flags that would be in the way, as a pattern; or NULL.
static const char *flags_in_the_way(const Tuner *tuner) {
    bool differs = false;
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source, unit->sources) {
            Variant own = {.flags = source->build->unit->float_flags};
            Parts parts = parts_of(&own) & PARTS_FAST;
            differs |= parts != PARTS_PRECISE && parts != tuner->best->parts[unit->number];
        }
    return differs ? "--?(use_fast_math|(ftz|prec-div|prec-sqrt|fmad)[= ;](true|false))" : NULL;
}

static void drop_own_flags(GString *out, const char *pattern, const char *owner) {
    g_string_append_printf(out,
                           "get_property(options %s PROPERTY COMPILE_OPTIONS)\n"
                           "string(REGEX REPLACE \"%s\" \"\" options \"${options}\")\n"
                           "set_property(%s PROPERTY COMPILE_OPTIONS \"${options}\")\n",
                           owner, pattern, owner);
}

// A script cannot take back what a subdirectory's variable or a linked target adds.
static const char *note_of_own_flags(const Tuner *tuner, const char *pattern) {
    const char **places = NULL;
    FOR_EACH (unit, tuner->commands[0]->request.program.project ? tuner->units : NULL)
        for (const char *folder = unit->file;
             path_is_within(folder, tuner->folder) && !text_equal(folder, tuner->folder);) {
            folder = text_take(g_path_get_dirname(folder));
            const char *path = text_format("%s/CMakeLists.txt", folder);
            g_autofree char *text = read_build_text(path, NULL);
            g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
            for (int i = 0; lines[i]; i++)
                if (text_matches(text_format("^[^#]*%s", pattern), lines[i]))
                    list_add_once(&places, text_format("%s:%d", tuner_path(tuner, path), i + 1));
        }
    if (!tuner->commands[0]->request.program.project)
        return "Your build has floating-point flags of its own. These take their place.";
    return text_format(
        "Your build has floating-point flags of its own%s%s. Remove them: the CMake "
        "lines cannot take back those of a subdirectory's CMAKE_CUDA_FLAGS or a linked "
        "target. The gate checks what the build really has.",
        places ? ", at " : "", text_join(", ", places));
}

static const char *source_scope(const Tuner *tuner, const TunedUnit *unit, const char *targets) {
    return text_format("SOURCE %s%s%s", cmake_word(tuner_path(tuner, unit->file)),
                       *targets ? " TARGET_DIRECTORY " : "", targets);
}

// A source's options hold in every target that builds it, unless they name some.
static const char *options_for(const Tuner *tuner, const Unit *unit, Parts parts) {
    Unit **units = project_units(tuner);
    const char **targets = tuned_targets(tuner, unit);
    const char *flags = flags_of_parts(parts);
    if (!targets ||
        !FIND(other, units, text_equal(other->file, unit->file) && untuned_targets(tuner, other)))
        return flags;
    return text_format("\"$<$<IN_LIST:$<TARGET_PROPERTY:NAME>,%s>:%s>\"", text_join(";", targets),
                       text_take(g_strdelimit(g_strdup(flags), " ", ';')));
}

static void note_flags_taken(const Tuner *tuner) {
    Unit **units = project_units(tuner);
    const char **flagged = NULL;
    FOR_EACH (unit, units) {
        const char **others = untuned_targets(tuner, unit);
        FOR_EACH (target, list_length(unit_device_float_flags(unit)) ? others : NULL)
            list_add_once(&flagged, target);
    }
    if (flagged)
        APPEND(tuner->result->notes,
               text_format("The CMake lines also take floating-point flags from %s, which you did "
                           "not tune, if those come from CMAKE_CUDA_FLAGS or a shared source. Set "
                           "them again with target_compile_options.",
                           text_join(", ", flagged)));
}

static void note_libraries(const Tuner *tuner) {
    const char **libraries = NULL;
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source,
                  tuner->best->parts[unit->number] != PARTS_PRECISE ? unit->sources : NULL) {
            const char **targets = tuned_targets(tuner, source->build->unit);
            FOR_EACH (target, source->binary ? targets : NULL)
                if (!FIND(other, unit->sources, is_built_as(other, target)))
                    list_add_once(&libraries, target);
        }
    if (libraries)
        APPEND(tuner->result->notes,
               text_format("Any other program that links %s gets these flags too: judge it with "
                           "--also.",
                           text_join(", ", libraries)));
}

const char *cmake_lines(const Tuner *tuner) {
    GString *out = g_string_new(NULL);
    const char *pattern = flags_in_the_way(tuner);
    const char **owners = NULL;
    const char **lines = NULL;
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source, unit->sources) {
            const char **targets = tuned_targets(tuner, source->build->unit);
            const char *owner = source_scope(tuner, unit, text_join(" ", targets));
            Parts parts = tuner->best->parts[unit->number];
            Parts own =
                parts_of(&(Variant){.flags = source->build->unit->float_flags}) & PARTS_FAST;
            FOR_EACH (target, targets) {
                list_add_once(&owners, text_format("TARGET %s", target));
                if (own != PARTS_PRECISE)
                    list_add_once(&owners, source_scope(tuner, unit, target));
            }
            list_add_once(&owners, own == PARTS_PRECISE || targets ? NULL : owner);
            if (parts != PARTS_PRECISE && (pattern || parts != own || !source->binary))
                list_add_once(&lines,
                              text_format("set_property(%s APPEND PROPERTY COMPILE_OPTIONS %s)\n",
                                          owner, options_for(tuner, source->build->unit, parts)));
        }
    if (pattern && tuner->commands[0]->request.program.project) {
        g_string_append_printf(out,
                               "foreach(config \"\" _DEBUG _RELEASE _RELWITHDEBINFO _MINSIZEREL)\n"
                               "  string(REGEX REPLACE \"%s\" \"\"\n"
                               "    CMAKE_CUDA_FLAGS${config} \"${CMAKE_CUDA_FLAGS${config}}\")\n"
                               "endforeach()\n",
                               pattern);
        FOR_EACH (owner, owners)
            drop_own_flags(out, pattern, owner);
    }
    if (pattern) {
        APPEND(tuner->result->notes, note_of_own_flags(tuner, pattern));
        note_flags_taken(tuner);
    }
    note_libraries(tuner);
    FOR_EACH (line, lines)
        g_string_append(out, line);
    return text_take(g_string_free(out, false));
}
