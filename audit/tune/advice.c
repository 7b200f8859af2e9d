// Writes what the user pastes: a gate that keeps the tuned build passing, beside the CMake lines.
#include "tune/tuner.h"

#include "core/strings.h"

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
