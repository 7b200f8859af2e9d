// A Document is what any command makes, `report` renders and saved/ stores. Here too are the
// results of eval, check, diff, list and doctor, which follow the rules at the top of
// result/audit.h.
#pragma once

#include "result/audit.h"

typedef struct Document Document;

typedef struct {
    const char *name, *text;
} NamedText;

typedef struct {
    const char *name;
    double figure;
} NamedFigure;

// The entry with this name, or else NULL and NaN.
const char *named_text(NamedText **entries, const char *name);
double named_figure(NamedFigure **entries, const char *name);

// Each list is by variant. One that did not return has a fault, and NULL for its value.
typedef struct {
    const char **at;
    const char *want;
    NamedText **values, **findings, **faults;
    NamedFigure **ulp;
    NamedText **wants; // by subject, where there are several
} EvalPoint;

typedef struct {
    Environment *environment;
    const char *subject;
    Type type;
    Argument **arguments;
    const char *compiler, *reference;
    NamedText **caveats; // by variant
    EvalPoint **points;
    const char *truth, *earlier;
} Eval;

typedef enum {
    CHANGE_NEW,
    CHANGE_MORE,
    CHANGE_MOVED,
    CHANGE_FEWER,
    CHANGE_GONE,
    CHANGE_LARGER,
    CHANGE_SMALLER,
    CHANGE_TOO_SLOW,
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_BITS,
} ChangeKind;

// At most one is set.
typedef struct {
    OptionalCount count;
    bool is_figure;
    double figure;
    const char *text;
} ChangedValue;

typedef struct {
    ChangeKind change;
    const char *key; // a kind of finding, a metric, a mode of timing, "digest" and so on
    ChangedValue old, new;
    bool regression;
    const Finding *witness; // only its `where` and `witness` count
} Change;

typedef enum {
    COMPARED_SAME,
    COMPARED_CHANGED,
    COMPARED_REGRESSED,
    COMPARED_ADDED,
    COMPARED_MISSING,
    COMPARED_INCOMPARABLE,
} ComparedState;

// An old result against a new one. For a gate without results, `subject` to `compiler` are NULL.
typedef struct {
    const char *gate, *subject, *label, *type;
    Argument **arguments;
    const char *variant, *compiler;
    ComparedState state;
    const char *reason;
    Change **changes;
    const char *caveat;
    const char *const *absent;
} ResultComparison;

typedef struct {
    Environment *old, *new; // NULL for runs of check
    ResultComparison **comparisons;
} Diff;

// A limit as the gate file gives it.
typedef struct {
    const char *key, *value;
    int line;
    bool inherited;
} LimitLine;

typedef struct {
    const char *name;
    int line;
    bool expect_failure;
    LimitLine **limits;
    double seconds;
    Document *result; // NULL if its command failed
    GateVerdict verdict;
    const char *reason;
    ResultComparison **comparisons; // with the baseline
} CheckedGate;

typedef struct {
    uint64_t index, count;
} CheckShard;

typedef struct {
    const char *file, *baseline;
    CheckShard *shard;
    CheckedGate **gates;
    const char **dropped; // the baseline's gates that the file no longer has
} CheckRun;

// A row of the catalogue, with NVIDIA's bounds in words.
typedef struct {
    const char *name, *type;
    int arity;
    const char *expression, *documented, *documented_fast;
} ListedFunction;

// `state` is "ok", "missing", "not run", "worked around", "differs" or "fault".
typedef struct {
    const char *name, *state, *detail;
} MachineCheck;

typedef enum {
    DOCUMENT_AUDIT,
    DOCUMENT_EVAL,
    DOCUMENT_CHECK,
    DOCUMENT_DIFF,
    DOCUMENT_EXPLAIN,
    DOCUMENT_SCAN,
    DOCUMENT_RULES,
    DOCUMENT_TEXTURE,
    DOCUMENT_LIST,
    DOCUMENT_DOCTOR,
    DOCUMENT_RUN,
    DOCUMENT_TUNE,
    DOCUMENT_KIND_COUNT,
} DocumentKind;

// Kinds are named as the commands are.
extern const char *const document_kind_names[], *const change_names[], *const compared_names[];

// Only the pointer of its kind is set, but a texture has an audit too.
struct Document {
    DocumentKind kind;
    GateVerdict verdict;
    Audit *audit;
    Eval *eval;
    CheckRun *check;
    Diff *diff;
    struct Explanation *explanation;
    struct RunResult *run;
    struct TuneResult *tune;
    struct Scan *scan;
    struct RuleList *rules;
    struct TextureRun *texture;
    ListedFunction **functions;
    MachineCheck **checks;

    // The JSON that it was read from, which is written again in its stead, with any keys of a later
    // release. To change a document, make a new one.
    void *source;
};

// The results of an audit or a texture. NULL for another kind, and for NULL.
Result **document_results(const Document *document);

// The gate with this name, or NULL.
CheckedGate *check_find_gate(const CheckRun *run, const char *name);
