// What the files behind inject/shadow.h share.
#pragma once

#include "inject/shadow.h"
#include "shadow/snapshot.h"

#define POINTER(address) ((uint8_t *)(uintptr_t)(address))

// Cases of a switch over callbacks. The action has the call's parameters as `p`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ON(name, when, action)                                                                     \
    case CALL(name):                                                                               \
        if (when) {                                                                                \
            const name##_params *p = call->functionParams;                                         \
            action;                                                                                \
        }                                                                                          \
        break
// NOLINTEND(bugprone-macro-parentheses)
#define AFTER(name, action) ON(name, call_succeeded(call), action)
#define BEFORE(name, action) ON(name, call->callbackSite == CUPTI_API_ENTER, action)

static inline bool call_succeeded(const CUpti_CallbackData *call) {
    return call->callbackSite == CUPTI_API_EXIT && !*(const CUresult *)call->functionReturnValue;
}

static inline CUcontext current_context(void) {
    CUcontext context = NULL;
    cuCtxGetCurrent(&context);
    return context;
}

// buffers.c

extern MemoryTable *program_buffers;

void buffers_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);

// Adds the variables of the modules that drive, unless this one's are known in the current context.
void buffers_add_variables(const LoadedModule *module);

// copies.c

extern CopyLog *copy_log;

void copies_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
bool copies_open(GError **error);

// Logs a copy that had not ended when it was asked for, if it has by now.
void copies_catch_up(void);

// `source` may be NULL.
void log_readback(Readback readback, const ShadowBuffer *source);

// Kernels can reach pinned memory whose address the program puts on the device.
void note_addresses(const uint8_t *bytes, size_t size);

// views.c

// A launch is about to begin, which may write to any managed or mapped memory that it can reach.
void views_note_launch(void);

// A copy has written to the buffer.
void views_note_written(ShadowBuffer *buffer);

// Logs the arguments of the printf() calls of the launch in hand, which may be its only results.
void views_show_printed(LoadedModule *module, const char *name);

// At a wait of the host's, logs the buffers that may have been written. Past a budget, not always.
void views_show(void);

// Before the buffer goes or, for NULL, every buffer.
void views_show_last(ShadowBuffer *going);

// shadow.c

// A PointerArgument for each word of the launch in hand's parameters that points into a buffer.
GArray *pointer_arguments(void);

// Assembles the kernel's guarded copy, if it can have one.
bool shadow_can_guard(LoadedModule *module, const char *name);

// On an idle device: gives the buffers the tags and kinds of the launch in hand, and leaves memory
// as it was. False if not every store was seen.
bool shadow_run_for_types(LoadedModule *module, const char *name);

// Likewise: the EmuPrintedValue of what the launch will print, or NULL if that is not known.
GArray *shadow_run_for_printing(LoadedModule *module, const char *name);

// device.c

// The GPU of the current context.
extern const ShadowDevice SHADOW_DEVICE;

// The snapshot of the current context.
Snapshot *device_snapshot(void);

// Frees what is held in a context that is about to end.
void device_forget(CUcontext context);
