// What the parts of the PTX reader share.
#pragma once

#include "ptx/lexer.h"
#include "ptx/ptx.h"

struct PtxModule {
    const char *text;
    const char *target;
    GStringChunk *strings;
    GPtrArray *allocations;
    GPtrArray *functions;
    GHashTable *functions_by_name;
    GHashTable *variables;
    GHashTable *files;
    GHashTable *modifiers;     // by mnemonic, so that each is split once
    const char *debug_text;    // the .debug_str section
    GHashTable *debug_strings; // by label; NULL until one is asked for
};

typedef struct {
    PtxModule *module;
    Lexer lexer;
    int depth;
} Parser;

Parser parser_start(PtxModule *module, const char *at);

// The module takes over `memory`.
void *parser_keep(Parser *parser, void *memory);
void *parser_keep_array(Parser *parser, GArray *array, int *count);

// Each consumes one token, and fails on one of another kind.
const char *parse_name(Parser *parser);
const char *parse_directive(Parser *parser); // without its dot
uint64_t parse_count(Parser *parser);

// Counts a level of nesting, and fails past the limit. The caller decrements `depth` afterwards.
void parser_descend(Parser *parser);

// Names come back as PTX_NAME, for the caller to resolve. In a call, parentheses hold a list.
PtxOperand parse_operand(Parser *parser, bool in_call);

// Reads operands parted by commas, and the `closer` after them.
PtxOperand parse_operands(Parser *parser, PtxOperandKind kind, const char *closer, bool in_call);

bool parser_at_variable(const Parser *parser);

// `.reg .b32` and `%r<4>` of a declaration, which may have several declarators.
PtxVariable parse_variable_type(Parser *parser);
PtxVariable parse_declarator(Parser *parser, PtxVariable variable);

// Reads a declaration to its semicolon, and enters each variable under its name.
void parse_variables(Parser *parser, bool external, GHashTable *table);

void parse_file(Parser *parser);
