// Puts a scope of checks before instructions, which themselves stay as they are.
#include "shadow/guard.h"

#include "core/embedded.h"
#include "emu/linker.h"
#include "ptx/origin.h"
#include "shadow/layout.h"

extern const Embedded guard_checks_ptx;

typedef struct {
    GuardedKernel *guarded;
    GString *out;
    const char *copied; // the original is in `out` up to here
    const PtxFunction *function;
    const PtxInstruction *instruction;
    uint64_t *tags;           // for each instruction of the function: see mathaudit_store()
    const PtxVariable *depot; // all the local memory that the function can reach, or NULL
} Guarder;

#define EMIT(guarder, ...) g_string_append_printf((guarder)->out, __VA_ARGS__)
#define SCOPE "{ .reg .b64 %%m_a, %%m_b, %%m_c; .reg .b32 %%m_v, %%m_w; .reg .pred %%m_p;\n"

static void copy_up_to(Guarder *guarder, const char *end) {
    g_string_append_len(guarder->out, guarder->copied, end - guarder->copied);
    guarder->copied = end;
}

static bool has_space(const PtxInstruction *instruction, const char *space) {
    for (const char *const *m = instruction->modifiers; *m; m++)
        if (g_str_has_prefix(*m, space))
            return true;
    return false;
}

static const char *type_of(const PtxInstruction *instruction) {
    const char *type = "";
    for (const char *const *m = instruction->modifiers; *m; m++)
        type = ptx_type_bits(*m) ? *m : type;
    return type;
}

static unsigned bytes_of(const PtxInstruction *instruction) {
    unsigned count = 1;
    for (const char *const *m = instruction->modifiers; *m; m++)
        if (**m == 'v' && g_ascii_isdigit((*m)[1]))
            count = (unsigned)((*m)[1] - '0');
    return count * (unsigned)ptx_type_bits(type_of(instruction)) / 8;
}

static void note_type(const PtxInstruction *store, size_t offset, size_t bytes, Stored kind,
                      void *context) {
    Guarder *guarder = context;
    uint8_t *tags = (uint8_t *)&guarder->tags[store - guarder->function->body->instructions];
    if (offset < 8 * STORED_UNIT)
        memset(tags + offset / STORED_UNIT, (int)kind,
               MIN(tag_count(bytes), 8 - offset / STORED_UNIT));
}

// For a store that the emulator does not know.
static Stored kind_written(const PtxInstruction *store) {
    Type type = TYPE_U32;
    bool paired = false;
    type_named(type_of(store), &type, &paired);
    return type_is_float(type) ? (Stored)(STORED_F16 + type - TYPE_F16) : STORED_BITS;
}

static guint add_check(Guarder *guarder, int length) {
    GuardCheck check = {guarder->function, guarder->instruction, length};
    return g_array_append_val(guarder->guarded->checks, check)->len - 1;
}

static guint open_check(Guarder *guarder) {
    const PtxOperand *guard = guarder->instruction->guard;
    guint check = add_check(guarder, 0);
    EMIT(guarder, SCOPE);
    if (guard && !ptx_opcode_in(guarder->instruction, "bra brx"))
        EMIT(guarder, "@%s%s bra mathaudit_passed_%u;\n", guard->negated ? "" : "!", guard->name,
             check);
    return check;
}

// Calls a routine of checks.cu with the check, %m_a, %m_w and perhaps %m_b, and ends the scope.
static void close_check(Guarder *guarder, guint check, const char *routine) {
    bool has_tags = g_str_equal(routine, "store");
    EMIT(guarder,
         "{ .param .b32 m_check; .param .b64 m_a; .param .b32 m_w;%s\n"
         "st.param.b32 [m_check], %u; st.param.b64 [m_a], %%m_a; st.param.b32 [m_w], %%m_w;\n"
         "call mathaudit_%s, (m_check, m_a, m_w%s); }\nmathaudit_passed_%u: }\n",
         has_tags ? " .param .b64 m_b; st.param.b64 [m_b], %m_b;" : "", check, routine,
         has_tags ? ", m_b" : "", check);
}

static void emit_address(Guarder *guarder, const PtxOperand *place) {
    bool is_narrow = place->kind == PTX_REGISTER && ptx_type_bits(place->variable->type) < 64;
    if (is_narrow)
        EMIT(guarder, "add.s32 %%m_w, %s, %d; cvt.u64.u32 %%m_a, %%m_w;\n", place->name,
             (int32_t)place->bits);
    else
        EMIT(guarder, "mov.u64 %%m_a, %s; add.s64 %%m_a, %%m_a, %" G_GINT64_FORMAT ";\n",
             place->name ?: "0", (int64_t)place->bits);
}

static void check_load(Guarder *guarder, const PtxOperand *place, unsigned bytes) {
    guint check = open_check(guarder);
    emit_address(guarder, place);
    EMIT(guarder,
         "ld.global.v2.u64 {%%m_b, %%m_c}, [%%mathaudit_memos+%zu];\n"
         "sub.s64 %%m_b, %%m_a, %%m_b; setp.lt.u64 %%m_p, %%m_b, %%m_c;\n",
         check * sizeof(CheckMemo));
    EMIT(guarder,
         "and.b64 %%m_c, %%m_a, %u; setp.eq.and.u64 %%m_p, %%m_c, 0, %%m_p;\n"
         "@%%m_p bra mathaudit_passed_%u; mov.b32 %%m_w, %u;\n",
         bytes - 1, check, bytes);
    close_check(guarder, check, "load");
}

static void check_store(Guarder *guarder, const PtxOperand *place, unsigned bytes) {
    const PtxInstruction *store = guarder->instruction;
    uint64_t tags = guarder->tags[store - guarder->function->body->instructions];
    unsigned kinds = 0;
    for (size_t t = 0; t < MIN(tag_count(bytes), 8); t++) {
        uint8_t *tag = (uint8_t *)&tags + t;
        *tag = *tag ?: (uint8_t)kind_written(store);
        kinds |= 1U << *tag;
    }
    guint check = open_check(guarder);
    emit_address(guarder, place);
    EMIT(guarder, "mov.b32 %%m_w, %u; mov.b64 %%m_b, %" G_GUINT64_FORMAT ";\n", kinds << 16 | bytes,
         tags);
    close_check(guarder, check, "store");
}

// These are many, and stand among warp votes, where ptxas runs out of predicates if each has a
// branch. So a stray access is only noted and left out, and the thread goes on.
static void check_index(Guarder *guarder, const PtxOperand *place, unsigned bytes, bool is_shared) {
    const PtxOperand *guard = guarder->instruction->guard;
    EMIT(guarder, SCOPE);
    emit_address(guarder, place);
    // In a cluster, the bits above these tell the block.
    if (is_shared)
        EMIT(guarder,
             "cvt.u32.u64 %%m_w, %%m_a; and.b32 %%m_w, %%m_w, 0xffffff;\n"
             "ld.global.nc.u32 %%m_v, [" GUARD_STATE "+%zu];\n",
             offsetof(GuardState, shared_end));
    else
        EMIT(guarder,
             "mov.u64 %%m_b, %s; sub.s64 %%m_b, %%m_a, %%m_b; cvt.u32.u64 %%m_w, %%m_b;\n"
             "mov.b32 %%m_v, %zu;\n",
             guarder->depot->name, variable_bytes(guarder->depot));
    EMIT(guarder,
         "setp.ge.u32 %%m_p, %%m_w, %%m_v; and.b32 %%m_w, %%m_w, %u;\n"
         "setp.ne.or.u32 %%m_p, %%m_w, 0, %%m_p;\n",
         bytes - 1);
    g_autofree char *runs =
        guard ? g_strconcat(guard->negated ? "!" : "", guard->name, NULL) : NULL;
    if (runs)
        EMIT(guarder, "and.pred %%m_p, %%m_p, %s;\n", runs);
    EMIT(guarder,
         "mov.b64 %%m_b, %u;\n"
         "@%%m_p st.global.v2.u64 [" GUARD_STATE "+%zu], {%%m_b, %%mathaudit_thread};\n"
         "@%%m_p ld.volatile.global.u32 %%m_v, [" GUARD_STATE "+%zu];\n"
         "and.b32 %%m_v, %%m_v, %d; setp.ne.or.u32 %%m_p, %%m_v, 0, !%%m_p;\n",
         add_check(guarder, 0) + 1, offsetof(GuardState, stray_index),
         offsetof(GuardState, tolerated), 1 << GUARD_STRAY_INDEX);
    if (runs)
        EMIT(guarder, "and.pred %%m_p, %%m_p, %s;\n", runs);
    EMIT(guarder, "@%%m_p ");
    guarder->copied = strstr(guarder->copied + (guard ? strcspn(guarder->copied, " \t\n") : 0),
                             guarder->instruction->opcode);
    copy_up_to(guarder, strchr(guarder->copied, ';') + 1);
    EMIT(guarder, " }");
}

static void check_access(Guarder *guarder) {
    const PtxInstruction *access = guarder->instruction;
    bool is_load = ptx_opcode_in(access, "ld ldu");
    const PtxOperand *address = &access->operands[!ptx_opcode_in(access, "st red")];
    const PtxOperand *place = address->items;
    unsigned bytes = bytes_of(access);
    bool is_shared = has_space(access, "shared");
    bool is_named = place->kind == PTX_VARIABLE;
    if (has_space(access, "param") || has_space(access, "const") ||
        (is_named && !g_str_equal(place->variable->space, "global")))
        return;
    if (is_shared || has_space(access, "local")) {
        if (is_shared || guarder->depot)
            check_index(guarder, place, bytes, is_shared);
    } else if (is_load) {
        check_load(guarder, place, bytes);
    } else {
        check_store(guarder, place, bytes);
    }
}

static void check_turn(Guarder *guarder) {
    guint check = open_check(guarder);
    EMIT(guarder,
         "add.u32 %%mathaudit_turns, %%mathaudit_turns, 1; and.b32 %%m_w, %%mathaudit_turns, %d;\n"
         "setp.ne.u32 %%m_p, %%m_w, 0; @%%m_p bra mathaudit_passed_%u;\n"
         "mov.b64 %%m_a, 0; mov.b32 %%m_w, %%mathaudit_turns;\n",
         TURNS_BETWEEN_CHECKS - 1, check);
    close_check(guarder, check, "turn");
}

// The failure takes the instruction's place.
static void fail_instead(Guarder *guarder, GuardEvent event) {
    guint check = open_check(guarder);
    EMIT(guarder, "mov.b64 %%m_a, 0; mov.b32 %%m_w, %d;\n", event);
    close_check(guarder, check, "fail");
    guarder->copied = strchr(guarder->copied, ';') + 1;
}

static void note_block(Guarder *guarder, int length) {
    size_t at = add_check(guarder, length) * sizeof(CheckMemo);
    EMIT(guarder,
         "{ .reg .b32 %%m_w; .reg .pred %%m_p; ld.global.u32 %%m_w, [" GUARD_CHECKS "+%zu];\n"
         "setp.eq.u32 %%m_p, %%m_w, 0; @%%m_p st.global.u32 [" GUARD_CHECKS "+%zu], 1; }\n",
         at, at);
}

static bool refuse(const Guarder *guarder, const char *what, GError **error) {
    g_autofree char *place = describe_place(guarder->guarded->module, guarder->instruction);
    return fail_measure(error, "at %s it %s", place, what);
}

static bool check_call(Guarder *guarder, GError **error) {
    const PtxInstruction *call = guarder->instruction;
    const PtxOperand *target = &call->operands[call->operands->kind == PTX_LIST && call->count > 1];
    if (target->kind != PTX_NAME)
        return refuse(guarder,
                      "calls a function through a pointer, which would lead a replay into the "
                      "precise build's code",
                      error);
    const PtxFunction *callee = ptx_find_function(guarder->guarded->module, target->name);
    if (callee && callee->body_text)
        return true;
    if (g_str_equal(target->name, "vprintf")) {
        guarder->guarded->prints = true;
        copy_up_to(guarder, strstr(guarder->copied, "vprintf"));
        guarder->copied += strlen("vprintf");
        EMIT(guarder, "mathaudit_printf");
    } else if (g_str_equal(target->name, "__assertfail")) {
        fail_instead(guarder, GUARD_ASSERT);
    } else {
        g_autofree char *what = g_strdup_printf(
            "calls %s(), whose effects cannot be undone for a replay", target->name);
        return refuse(guarder, what, error);
    }
    return true;
}

static bool is_plain_access(const PtxInstruction *instruction) {
    int at = !ptx_opcode_in(instruction, "st red");
    return ptx_has_form(instruction, "ld ldu st atom red", 1) && bytes_of(instruction) &&
           instruction->operands[at].kind == PTX_ADDRESS && instruction->operands[at].count == 1;
}

static bool stores_unchecked(const PtxInstruction *instruction) {
    // The first space that a copy names is its destination.
    const char *global = strstr(instruction->mnemonic, ".global");
    const char *shared = strstr(instruction->mnemonic, ".shared");
    if (ptx_opcode_in(instruction, "cp"))
        return global && shared && global < shared;
    return !shared && (ptx_opcode_in(instruction, "st atom red multimem tensormap discard") ||
                       g_str_has_prefix(instruction->mnemonic, "wmma.store"));
}

static bool check_instruction(Guarder *guarder, int index, GError **error) {
    const PtxInstruction *instruction = guarder->instruction;
    if (is_plain_access(instruction))
        check_access(guarder);
    else if (ptx_opcode_in(instruction, "brx") ||
             (ptx_has_form(instruction, "bra", 0) && instruction->operands->index <= index))
        check_turn(guarder);
    else if (ptx_opcode_in(instruction, "trap brkpt"))
        fail_instead(guarder, GUARD_TRAP);
    else if (ptx_has_form(instruction, "call", 0))
        return check_call(guarder, error);
    else if (ptx_opcode_in(instruction, "sust sured"))
        return refuse(guarder, "writes to a surface, whose array cannot be saved for a replay",
                      error);
    else
        guarder->guarded->has_unchecked_stores |= stores_unchecked(instruction);
    return true;
}

static bool is_the_compilers_table(const PtxVariable *variable) {
    return g_str_equal(variable->space, "global") && !variable->external &&
           (strchr(variable->name, '$') || strstr(variable->name, "__cudart") ||
            g_str_has_prefix(variable->name, "__unnamed"));
}

// Marks where basic blocks start, and finds the variables that the function names.
static void study(Guarder *guarder, bool *starts) {
    const PtxBody *body = guarder->function->body;
    bool has_one_depot = guarder->function->is_kernel;
    guarder->depot = NULL;
    starts[0] = starts[body->count] = true;
    for (int i = 0; i < body->count; i++) {
        const PtxInstruction *instruction = &body->instructions[i];
        starts[i + 1] |= ptx_opcode_in(instruction, "bra brx branchtargets ret exit");
        has_one_depot &= !ptx_opcode_in(instruction, "alloca");
        for (int o = 0; o < instruction->count; o++) {
            const PtxOperand *operand = &instruction->operands[o];
            operand = operand->kind == PTX_ADDRESS && operand->count ? operand->items : operand;
            if (operand->kind == PTX_LABEL)
                starts[operand->index] = true;
            const PtxVariable *variable = operand->kind == PTX_VARIABLE ? operand->variable : NULL;
            if (variable && g_str_equal(variable->space, "local")) {
                has_one_depot &= !guarder->depot || guarder->depot == variable;
                guarder->depot = variable;
            }
        }
    }
    guarder->depot = has_one_depot ? guarder->depot : NULL;
}

#define READ_BLOCK_NUMBER                                                                          \
    "\n{ .reg .b32 %m_i, %m_j, %m_n; .reg .b64 %m_a, %m_b, %m_c; .reg .pred %m_p;\n"               \
    "mov.u32 %m_i, %ctaid.z; mov.u32 %m_n, %nctaid.y; mov.u32 %m_j, %ctaid.y;\n"                   \
    "mad.lo.u32 %m_i, %m_i, %m_n, %m_j; mov.u32 %m_n, %nctaid.x; mov.u32 %m_j, %ctaid.x;\n"        \
    "cvt.u64.u32 %m_a, %m_j; mad.wide.u32 %m_a, %m_i, %m_n, %m_a;\n"

static const char SLICE_TEST[] = READ_BLOCK_NUMBER
    "ld.global.nc.v2.u64 {%m_b, %m_c}, [" GUARD_STATE "];\n"
    "sub.s64 %m_a, %m_a, %m_b; sub.s64 %m_c, %m_c, 1; setp.gt.u64 %m_p, %m_a, %m_c; @%m_p exit; }";

// The thread's number is as in checks.cu.
static const char FUNCTION_START[] =
    "\n.reg .b32 %mathaudit_turns; .reg .b64 %mathaudit_thread; mov.b32 %mathaudit_turns, "
    "0;" READ_BLOCK_NUMBER "mov.u32 %m_i, %tid.z; mov.u32 %m_n, %ntid.y; mov.u32 %m_j, %tid.y;\n"
    "mad.lo.u32 %m_i, %m_i, %m_n, %m_j; mov.u32 %m_n, %ntid.x; mov.u32 %m_j, %tid.x;\n"
    "mad.lo.u32 %m_i, %m_i, %m_n, %m_j; cvt.u64.u32 %m_b, %m_i;\n"
    "shl.b64 %m_a, %m_a, 10; or.b64 %mathaudit_thread, %m_a, %m_b; }";

// A warp loads 16 bytes in several passes, so its lanes may see a memo before and after another
// warp sets it. ptxas takes a load from one address to give all lanes one value, and would then
// keep addresses in registers that the parted lanes share. So it must not know that the address is
// one.
static void emit_memos_address(Guarder *guarder) {
    EMIT(guarder,
         "\n.reg .b64 %%mathaudit_memos; " SCOPE "ld.global.nc.u32 %%m_v, [" GUARD_STATE
         "+%zu]; mov.u32 %%m_w, %%laneid;\n"
         "mov.u64 %%m_a, " GUARD_CHECKS "; mad.wide.u32 %%mathaudit_memos, %%m_v, %%m_w, %%m_a; }",
         offsetof(GuardState, zero));
}

static bool guard_function(Guarder *guarder, PtxFunction *function, int max_registers,
                           GError **error) {
    const PtxBody *body = function->body;
    g_autofree bool *starts = g_new0(bool, (size_t)body->count + 1);
    g_autofree uint64_t *tags = guarder->tags = g_new0(uint64_t, (size_t)body->count + 1);
    guarder->function = function;
    study(guarder, starts);
    emu_type_stores(guarder->guarded->module, function, note_type, guarder);
    copy_up_to(guarder, function->body_text);
    if (function->is_kernel && max_registers)
        EMIT(guarder, ".maxnreg %d\n", max_registers);
    copy_up_to(guarder, function->body_text + 1);
    emit_memos_address(guarder);
    EMIT(guarder, "%s%s", FUNCTION_START, function->is_kernel ? SLICE_TEST : "");
    g_autoptr(Flow) flow = flow_new(body);
    for (int i = 0; i < body->count; i++) {
        guarder->instruction = &body->instructions[i];
        if (ptx_opcode_in(guarder->instruction, "branchtargets"))
            continue;
        copy_up_to(guarder, guarder->instruction->text);
        int length = starts[i];
        while (length && !starts[i + length])
            length++;
        if (length)
            note_block(guarder, length);
        guarder->guarded->has_tickets |= ptx_has_form(guarder->instruction, "atom", 1) &&
                                         !has_space(guarder->instruction, "shared") &&
                                         flow_readers(flow, guarder->instruction->operands);
        if (!check_instruction(guarder, i, error))
            return false;
    }
    return true;
}

static const char *after_header(const char *ptx) {
    const char *last = strstr(ptx, "\n.address_size");
    return last ? strchrnul(last + 1, '\n') : ptx;
}

static void add_routines(const Guarder *guarder) {
    // What the routines use must be declared before them, and the tables before their list. So the
    // routines go last, and are only announced at the top.
    const char *routines = after_header(guard_checks_ptx.data);
    g_autoptr(GString) top = g_string_new(NULL);
    g_string_printf(top,
                    "\n.global .align 16 .b8 " GUARD_CHECKS "[%zu];\n"
                    ".global .align 16 .b8 " GUARD_STATE "[%zu];\n",
                    (guarder->guarded->checks->len + 1) * sizeof(CheckMemo), sizeof(GuardState));
    for (const char *at = routines; (at = strstr(at, ".visible .func")); at++)
        g_string_append(g_string_append_len(top, at, (gssize)strcspn(at, "{")), ";\n");
    g_string_insert(guarder->out, after_header(guarder->out->str) - guarder->out->str, top->str);

    EMIT(guarder, "\n.global .align 16 .u64 mathaudit_tables[] = {");
    g_autoptr(GList) variables = ptx_variables(guarder->guarded->module);
    for (const GList *item = variables; item; item = item->next)
        if (is_the_compilers_table(item->data))
            EMIT(guarder, "generic(%s), %zu, ", ((const PtxVariable *)item->data)->name,
                 variable_bytes(item->data));
    EMIT(guarder, "0, 0};\n");
    g_auto(GStrv) lines = g_strsplit(routines, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!g_str_has_prefix(*line, ".extern"))
            EMIT(guarder, "%s\n", *line);
}

GuardedKernel *guard_kernel(const char *ptx, const char *kernel, int max_registers,
                            GError **error) {
    g_autoptr(GuardedKernel) guarded = g_new(GuardedKernel, 1);
    *guarded = (GuardedKernel){.module = ptx_module_read(ptx, error),
                               .checks = g_array_new(false, false, sizeof(GuardCheck))};
    g_autoptr(GPtrArray) functions =
        guarded->module ? ptx_read_functions(guarded->module, kernel, error) : NULL;
    if (!functions)
        return NULL;
    ptx_sort_by_position(functions);
    g_autoptr(GString) out = g_string_new(NULL);
    Guarder guarder = {guarded, out, .copied = ptx};
    // Those of launch/routines.cu touch nothing of the program's.
    PTR_ARRAY_FOR_EACH (PtxFunction, function, functions)
        if (!g_str_has_prefix(function->name, "mathaudit_") &&
            !guard_function(&guarder, function, max_registers, error))
            return NULL;
    g_string_append(out, guarder.copied);
    add_routines(&guarder);
    guarded->text = g_string_free(g_steal_pointer(&out), false);
    return g_steal_pointer(&guarded);
}

char *slice_kernel(const char *ptx, const char *kernel, GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, error);
    const PtxFunction *function = module ? ptx_find_function(module, kernel) : NULL;
    if (!function || !function->body_text)
        return module ? null_measure(error, "the PTX does not define the kernel %s", kernel) : NULL;
    GString *text = g_string_new(ptx);
    g_string_insert(text, function->body_text + 1 - ptx, SLICE_TEST);
    g_string_insert(text, after_header(ptx) - ptx, "\n.global .align 16 .u64 " GUARD_STATE "[2];");
    return g_string_free(text, false);
}

void guarded_kernel_free(GuardedKernel *guarded) {
    g_free(guarded->text);
    ptx_module_free(guarded->module);
    g_array_unref(guarded->checks);
    g_free(guarded);
}
