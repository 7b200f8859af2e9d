// Picks the command, runs it, and writes its result.
#include "cli/command.h"
#include "cli/output.h"
#include "config.h"
#include "core/strings.h"
#include "gate/check.h"
#include "sweep/gpu_guard.h"

#include <stdio.h>

const Command *const commands[] = {
    &audit_command,  &run_command,     &tune_command,  &eval_command,   &explain_command,
    &scan_command,   &rules_command,   &check_command, &diff_command,   &merge_command,
    &report_command, &texture_command, &list_command,  &doctor_command, NULL,
};

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "mathaudit: %s\n", message);
}

static const Command *command_named(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(commands)] = {NULL};
    for (size_t c = 0; commands[c]; c++) {
        if (g_str_equal(name, commands[c]->name))
            return commands[c];
        names[c] = commands[c]->name;
    }
    return null_input(error, "unknown command '%s': did you mean %s, or --func %s?", name,
                      nearest_name(name, names), name);
}

static bool check_operands(const Command *command, const Options *options, GError **error) {
    const char *stray = *options_files(options);
    return command->takes_operands || !stray ||
           fail_input(error,
                      "'%s' belongs to no option; a command comes first, and a value with spaces "
                      "needs quotes",
                      stray);
}

static bool generate(const Options *options, GError **error) {
    const char *form = options_text(options, "generate");
    bool is_man = g_str_equal(form, "man");
    if (!is_man && !g_str_equal(form, "bash"))
        return fail_input(error, "--generate '%s': use man or bash", form);
    Output output;
    g_autofree char *text = is_man ? man_page_text() : completion_text();
    return output_choose(&output, options, NULL, error) && output_write_text(&output, text, error);
}

// A build that does not return fails its gate and ends the sweep, so there are no results. What
// reads the file in CI gets that failure all the same, as one gate of a check.
static void write_failure(const Output *output, const Options *options, const GError *failure) {
    const char *source = options_text(options, "source");
    bool is_for_ci = output->format == FORMAT_JSON || output->format == FORMAT_JUNIT ||
                     output->format == FORMAT_SARIF;
    if (!is_for_ci || !source || status_of_error(failure) != STATUS_LIMIT_BROKEN)
        return;
    const char *name = options_text(options, options_has(options, "entry") ? "entry" : "expr");
    CheckRun *check = RECORD(CheckRun, .file = text_keep(source));
    APPEND(check->gates, RECORD(CheckedGate, text_keep(name), 1, .verdict = VERDICT_FAIL,
                                .reason = text_keep(failure->message)));
    g_autoptr(GError) unwritten = NULL;
    if (!output_write(output, check_decide(check), &unwritten))
        say("%s", unwritten->message);
}

static bool obey(const Command *command, const Options *options, Status *status, GError **error) {
    if (options_has(options, "help")) {
        g_autofree char *help = help_text(command);
        return write_standard_output(help, error);
    }
    if (options_has(options, "version"))
        return write_standard_output("mathaudit " MATHAUDIT_VERSION "\n", error);
    if (options_has(options, "generate"))
        return generate(options, error);
    Output output;
    if (!check_operands(command, options, error) ||
        !output_choose(&output, options, command->makes_any_kind ? NULL : command->name, error))
        return false;
    const Document *document = command->run(options, status, error);
    if (!document && command->is_gate)
        write_failure(&output, options, *error);
    if (document && output.is_baseline && *status != STATUS_OK) {
        say("the run did not pass, so its baseline %s stays as it was. To accept the change, run "
            "without --baseline",
            output.path);
        output = (Output){.format = options_has(options, "format") ? output.format : FORMAT_TABLE};
    }
    if (!document || !output_write(&output, document, error))
        return false;
    if (output.path && *status != STATUS_OK && document->verdict)
        say("the verdict is '%s': %s says why", verdict_names[document->verdict], output.path);
    return true;
}

static bool run(int argc, char **argv, Status *status, GError **error) {
    bool is_named = argc > 1 && argv[1][0] != '-';
    const Command *command = is_named ? command_named(argv[1], error) : commands[0];
    Options *options = options_new();
    return command &&
           options_parse(options, argc - is_named, argv + is_named, command->groups | GROUP_OUTPUT,
                         error) &&
           obey(command, options, status, error);
}

int main(int argc, char **argv) {
    if (argc == 2 && g_str_equal(argv[1], GUARD_ARGUMENT))
        return guard_serve();
    Status status = STATUS_OK;
    g_autoptr(GError) error = NULL;
    if (run(argc, argv, &status, &error))
        return (int)status;
    say("%s", error->message);
    return (int)status_worst(status, status_of_error(error));
}
