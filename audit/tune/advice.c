// Writes what the user pastes: CMake lines that set each unit's flags, and a gate that keeps the
// tuned build passing.
#include "tune/tuner.h"

#include "core/number.h"
#include "core/strings.h"

static const char *cmake_word(const char *text) {
    return text_matches("^[\\w./+-]+$", text) ? text : text_format("[=[%s]=]", text);
}

// CMake puts a target's objects in CMakeFiles/TARGET.dir. NULL for another build system.
static const char *target_of(const Unit *unit) {
    const char *start = unit->output ? g_strrstr(unit->output, "/CMakeFiles/") : NULL;
    const char *end = start ? strstr(start, ".dir/") : NULL;
    start = end ? start + strlen("/CMakeFiles/") : NULL;
    return start ? text_format("%.*s", (int)(end - start), start) : NULL;
}

// The project's own floating-point flags that would be in the way, as a pattern; or NULL.
static const char *flags_in_the_way(const Tuner *tuner) {
    bool differs = false;
    bool has_some = false;
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source, unit->sources) {
            Variant own = {.flags = source->build->unit->float_flags};
            Parts parts = parts_of(&own) & PARTS_FAST;
            has_some |= parts != PARTS_PRECISE;
            differs |= parts != PARTS_PRECISE && parts != tuner->best->parts[unit->number];
        }
    return has_some && differs ? "--?(use_fast_math|(ftz|prec-div|prec-sqrt|fmad)[= ;](true|false))"
                               : NULL;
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

static const char *cmake_lines(const Tuner *tuner) {
    GString *out = g_string_new(NULL);
    const char *pattern = flags_in_the_way(tuner);
    const char **owners = NULL;
    const char **lines = NULL;
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source, unit->sources) {
            const char *target = target_of(source->build->unit);
            const char *owner =
                text_format("SOURCE %s%s", cmake_word(tuner_path(tuner, unit->file)),
                            target ? text_format(" TARGET_DIRECTORY %s", target) : "");
            Parts parts = tuner->best->parts[unit->number];
            Parts own =
                parts_of(&(Variant){.flags = source->build->unit->float_flags}) & PARTS_FAST;
            list_add_once(&owners, target ? text_format("TARGET %s", target) : NULL);
            list_add_once(&owners, own == PARTS_PRECISE ? NULL : owner);
            if (parts != PARTS_PRECISE && (pattern || parts != own || !source->binary))
                list_add_once(&lines,
                              text_format("set_property(%s APPEND PROPERTY COMPILE_OPTIONS %s)\n",
                                          owner, flags_of_parts(parts)));
        }
    if (pattern && tuner->commands[0]->request.program.project) {
        g_string_append_printf(
            out, "string(REGEX REPLACE \"%s\" \"\" CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS}\")\n",
            pattern);
        FOR_EACH (owner, owners)
            drop_own_flags(out, pattern, owner);
    }
    if (pattern)
        APPEND(tuner->result->notes, note_of_own_flags(tuner, pattern));
    FOR_EACH (line, lines)
        g_string_append(out, line);
    return text_take(g_string_free(out, false));
}

static void add_option(NamedText ***options, const char *name, const char *text) {
    if (text && *text)
        APPEND(*options, RECORD(NamedText, name, text));
}

// With -p the gate binds the flags that the project is really built with.
static NamedText **gate_options(const Tuner *tuner, const RunRequest *request) {
    NamedText **options = NULL;
    const ProgramRequest *program = &request->program;
    add_option(&options, "build-flags", text_valid(shell_words(program->build_flags)));
    FOR_EACH (unit, program->project ? NULL : tuner->units)
        add_option(&options, "unit-flags",
                   text_format("%s=%s", tuner_path(tuner, unit->file),
                               flags_of_parts(tuner->best->parts[unit->number])));
    add_option(&options, "variants", "precise,as-built");
    add_option(&options, "fail-on",
               request->limits.fail_on == FAIL_ON_BREAKS ? "breaks" : "differs");
    // A patch changes the speed of the precise build too, so the old ratio would not be met.
    FOR_EACH (option, tuner->request->options)
        if (!tuner->best->edits || !text_equal(option->name, "min-speedup"))
            APPEND(options, option);
    return options;
}

// The gate compares two builds of the patched source, so what the patch wrote is in both.
static void tell_blind_spots(const Tuner *tuner) {
    const char **names = NULL;
    FOR_EACH (edit, tuner->best->edits)
        if (edit->form == AS_INTRINSIC || edit->form == AS_SAFE)
            list_add_once(&names, form_name(edit->use, edit->form));
    if (names)
        APPEND(tuner->result->notes,
               text_format("The gate cannot see the error of %s: once patched, both of its builds "
                           "have it. To judge other data, undo the patch and tune again.",
                           text_join(", ", names)));
    if (tuner->best->edits && !isnan(tuner->request->commands[0]->limits.min_speedup))
        APPEND(tuner->result->notes, "The gate has no --min-speedup, as the patch changes the "
                                     "speed of the precise build too.");
}

void write_advice(const Tuner *tuner) {
    TuneResult *result = tuner->result;
    result->cmake = cmake_lines(tuner);
    tell_blind_spots(tuner);
    GString *gate = g_string_new(NULL);
    FOR_EACH (command, tuner->commands) {
        const ProgramRequest *program = &command->request.program;
        g_autoptr(GString) line = g_string_new("mathaudit run");
        g_string_append_printf(gate, command_index ? "[fast-math-%zu]\n" : "[fast-math]\n",
                               command_index + 1);
        g_string_append(gate, "command = run\n");
        if (list_length(program->files)) {
            g_string_append_printf(line, " %s", text_valid(shell_words(program->files)));
            g_string_append_printf(gate, "sources = %s\n", text_valid(shell_words(program->files)));
        }
        NamedText **options = gate_options(tuner, &command->request);
        FOR_EACH (option, options) {
            shell_append_option(line,
                                text_format("%s%s", option->name[1] ? "--" : "-", option->name),
                                option->text);
            if (!text_equal(option->name, "nvcc")) // which a gate file may not set
                g_string_append_printf(gate, "%s = %s\n", option->name, option->text);
        }
        if (list_length(program->words)) {
            g_string_append_printf(line, " -- %s", text_valid(shell_words(program->words)));
            g_string_append_printf(gate, "arguments = %s\n",
                                   text_valid(shell_words(program->words)));
        }
        APPEND(result->gate_commands, text_valid(line->str));
    }
    result->gate = text_valid(text_take(g_string_free(gate, false)));
}
