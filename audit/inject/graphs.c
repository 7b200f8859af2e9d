// Takes CUDA graphs apart. A graph with audited kernels is launched node by node, in an order that
// its edges allow, so its kernels are compared and its copies logged like any others.
#include "inject/shadow.h"

#include "launch/replay.h"

typedef struct {
    CUgraph graph;        // a clone, as the program may change or destroy its own; or NULL
    GArray *nodes;        // in order, with child graphs laid open; NULL until it is needed
    const char *obstacle; // why it cannot be taken apart, or NULL
    bool is_of_interest;  // it has an audited kernel or a copy
    CUcontext context;
    CUgraphExec empty; // what the driver launches in its place
} ProgramGraph;

static GHashTable *graphs; // by CUgraphExec

static void graph_free(void *data) {
    ProgramGraph *graph = data;
    if (graph->graph)
        cuGraphDestroy(graph->graph);
    if (graph->empty)
        cuGraphExecDestroy(graph->empty);
    g_clear_pointer(&graph->nodes, g_array_unref);
    g_free(graph);
}

static gboolean is_in(void *handle G_GNUC_UNUSED, void *graph, void *context) {
    return ((const ProgramGraph *)graph)->context == context;
}

void graphs_forget(CUcontext context) {
    if (graphs)
        g_hash_table_foreach_remove(graphs, is_in, context);
}

static GpuKernel *kernel_of_node(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *asked) {
    if (cuGraphKernelNodeGetParams(node, asked))
        return NULL;
    asked->func = asked->func ? asked->func : (CUfunction)asked->kern;
    return kernel_of_handle(asked->func);
}

static void add_graph(ProgramGraph *graph, CUgraph part);

static void add_node(ProgramGraph *graph, CUgraphNode node) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUDA_KERNEL_NODE_PARAMS asked = {0};
    CUgraph child = NULL;
    cuGraphNodeGetType(node, &type);
    GpuKernel *kernel = type == CU_GRAPH_NODE_TYPE_KERNEL ? kernel_of_node(node, &asked) : NULL;
    if (kernel)
        kernel->is_in_graph = true;
    graph->is_of_interest |= (kernel && kernel->audited.unit) || type == CU_GRAPH_NODE_TYPE_MEMCPY;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH && !cuGraphChildGraphNodeGetGraph(node, &child))
        add_graph(graph, child);
    else if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE)
        graph->obstacle = "allocates memory";
    else if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        graph->obstacle = "has a conditional node";
    else if (type > CU_GRAPH_NODE_TYPE_EVENT_RECORD || type == CU_GRAPH_NODE_TYPE_GRAPH ||
             (type == CU_GRAPH_NODE_TYPE_KERNEL && !kernel))
        graph->obstacle = "has a node of an unusual kind";
    else
        g_array_append_val(graph->nodes, node);
}

// Kahn's algorithm.
static void add_graph(ProgramGraph *graph, CUgraph part) {
    size_t count = 0;
    cuGraphGetNodes(part, NULL, &count);
    g_autofree CUgraphNode *nodes = g_new0(CUgraphNode, count + 1);
    g_autofree CUgraphNode *next = g_new0(CUgraphNode, count + 1);
    g_autofree CUgraphEdgeData *edges = g_new0(CUgraphEdgeData, count + 1);
    g_autoptr(GHashTable) waits = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) ready = g_ptr_array_new();
    if (count)
        cuGraphGetNodes(part, nodes, &count);
    for (size_t i = 0; i < count; i++) {
        size_t before = 0;
        cuGraphNodeGetDependencies_v2(nodes[i], NULL, NULL, &before);
        g_hash_table_insert(waits, nodes[i], GSIZE_TO_POINTER(before));
        if (!before)
            g_ptr_array_add(ready, nodes[i]);
    }
    for (guint i = 0; i < ready->len; i++) {
        add_node(graph, ready->pdata[i]);
        size_t after = 0;
        cuGraphNodeGetDependentNodes_v2(ready->pdata[i], NULL, NULL, &after);
        if (after > count ||
            (after && cuGraphNodeGetDependentNodes_v2(ready->pdata[i], next, edges, &after)))
            after = 0;
        for (size_t n = 0; n < after; n++) {
            size_t left = GPOINTER_TO_SIZE(g_hash_table_lookup(waits, next[n])) - 1;
            g_hash_table_insert(waits, next[n], GSIZE_TO_POINTER(left));
            if (!left)
                g_ptr_array_add(ready, next[n]);
        }
    }
    if (ready->len != count)
        graph->obstacle = "has edges that cannot be read";
}

static void list_nodes(ProgramGraph *graph, CUgraph source) {
    g_clear_pointer(&graph->nodes, g_array_unref);
    graph->nodes = g_array_new(false, false, sizeof(CUgraphNode));
    add_graph(graph, source);
}

static void instantiated(CUgraphExec handle, CUgraph source) {
    ProgramGraph *graph = g_new0(ProgramGraph, 1);
    cuCtxGetCurrent(&graph->context);
    if (cuGraphClone(&graph->graph, source)) {
        graph->graph = NULL;
        graph->obstacle = "cannot be copied";
    }
    list_nodes(graph, graph->graph ? graph->graph : source);
    g_hash_table_insert(graphs, handle, graph);
}

// Makes the same change to the clone. Each of these calls names the graph and the node first.
static void changed(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    const cuGraphExecNodeSetParams_params *change = GIVEN(cuGraphExecNodeSetParams);
    ProgramGraph *graph = g_hash_table_lookup(graphs, change->hGraphExec);
    CUgraphNode node = NULL;
    if (!graph || graph->obstacle)
        return;
    CUresult result = cuGraphNodeFindInClone(&node, change->hNode, graph->graph);
    if (!result)
        result =
            id == CALL(cuGraphExecKernelNodeSetParams_v2)
                ? cuGraphKernelNodeSetParams(node,
                                             GIVEN(cuGraphExecKernelNodeSetParams_v2)->nodeParams)
            : id == CALL(cuGraphExecMemcpyNodeSetParams)
                ? cuGraphMemcpyNodeSetParams(node,
                                             GIVEN(cuGraphExecMemcpyNodeSetParams)->copyParams)
            : id == CALL(cuGraphExecMemsetNodeSetParams)
                ? cuGraphMemsetNodeSetParams(node,
                                             GIVEN(cuGraphExecMemsetNodeSetParams)->memsetParams)
            : id == CALL(cuGraphExecNodeSetParams) ? cuGraphNodeSetParams(node, change->nodeParams)
                                                   : CUDA_ERROR_NOT_SUPPORTED;
    CUDA_KERNEL_NODE_PARAMS asked = {0};
    GpuKernel *kernel = result ? NULL : kernel_of_node(node, &asked);
    if (kernel)
        kernel->is_in_graph = graph->is_of_interest = true;
    if (result)
        graph->obstacle = text_format("was changed by %s", call->functionName);
}

static CUresult run_kernel(CUgraphNode node, CUstream stream) {
    static const CUlaunchAttributeID ids[] = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                              CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    CUDA_KERNEL_NODE_PARAMS asked = {0};
    GpuKernel *kernel = kernel_of_node(node, &asked);
    CUlaunchAttribute attributes[G_N_ELEMENTS(ids)];
    CUlaunchConfig config = {
        asked.gridDimX,  asked.gridDimY,       asked.gridDimZ, asked.blockDimX, asked.blockDimY,
        asked.blockDimZ, asked.sharedMemBytes, stream,         attributes,      0};
    // The first member of each value is zero unless the attribute was set.
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        CUlaunchAttribute *attribute = &attributes[config.numAttrs];
        *attribute = (CUlaunchAttribute){.id = ids[i]};
        config.numAttrs += !cuGraphKernelNodeGetAttribute(node, ids[i], &attribute->value) &&
                           attribute->value.cooperative;
    }
    if (!kernel)
        return CUDA_ERROR_INVALID_HANDLE;
    launch_begin(kernel, &config, asked.kernelParams, asked.extra);
    CUresult result = cuLaunchKernelEx(&config, asked.func, asked.kernelParams,
                                       asked.kernelParams ? NULL : asked.extra);
    if (!result)
        pending_add(kernel, stream);
    return result;
}

// As if the program had made the call.
#define SHOWN(name, ...)                                                                           \
    ({                                                                                             \
        CUresult outcome = CUDA_SUCCESS;                                                           \
        CUpti_CallbackData shown = {CUPTI_API_ENTER,                                               \
                                    #name,                                                         \
                                    &(name##_params){__VA_ARGS__},                                 \
                                    &outcome,                                                      \
                                    .context = context,                                            \
                                    .correlationData = &(uint64_t){0}};                            \
        shadow_on_call(CALL(name), &shown);                                                        \
        outcome = name(__VA_ARGS__);                                                               \
        shown.callbackSite = CUPTI_API_EXIT;                                                       \
        shadow_on_call(CALL(name), &shown);                                                        \
        outcome;                                                                                   \
    })

static CUresult run_fill(CUgraphNode node, CUcontext context, CUstream stream) {
    CUDA_MEMSET_NODE_PARAMS fill = {0};
    CUresult result = cuGraphMemsetNodeGetParams(node, &fill);
    size_t pitch = fill.height > 1 ? fill.pitch : fill.width * fill.elementSize;
    if (result)
        return result;
    if (fill.elementSize == 1)
        return SHOWN(cuMemsetD2D8Async, fill.dst, pitch, (uint8_t)fill.value, fill.width,
                     fill.height, stream);
    if (fill.elementSize == 2)
        return SHOWN(cuMemsetD2D16Async, fill.dst, pitch, (uint16_t)fill.value, fill.width,
                     fill.height, stream);
    return SHOWN(cuMemsetD2D32Async, fill.dst, pitch, fill.value, fill.width, fill.height, stream);
}

static CUresult run_node(CUgraphNode node, CUcontext context, CUstream stream) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUDA_MEMCPY3D copy = {0};
    CUDA_HOST_NODE_PARAMS host = {0};
    CUevent event = NULL;
    cuGraphNodeGetType(node, &type);
    switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        return run_kernel(node, stream);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        return cuGraphMemcpyNodeGetParams(node, &copy) ?: SHOWN(cuMemcpy3DAsync_v2, &copy, stream);
    case CU_GRAPH_NODE_TYPE_MEMSET:
        return run_fill(node, context, stream);
    case CU_GRAPH_NODE_TYPE_HOST:
        return cuGraphHostNodeGetParams(node, &host)
                   ?: cuLaunchHostFunc(stream, host.fn, host.userData);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        return cuGraphEventWaitNodeGetEvent(node, &event) ?: cuStreamWaitEvent(stream, event, 0);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        return cuGraphEventRecordNodeGetEvent(node, &event) ?: cuEventRecord(event, stream);
    default:
        return CUDA_SUCCESS;
    }
}

// Not all of such a graph's kernels can be listed, so any that was ever put in a graph is suspect.
static void refuse(const char *obstacle) {
    LaunchAuditor *auditor = &injection.auditor;
    g_autofree char *reason = g_strdup_printf(
        "it runs in a CUDA graph that %s, whose launches cannot be replayed", obstacle);
    bool is_new = false;
    FOR_EACH (kernel, kernels_known())
        if (kernel->is_in_graph && kernel->audited.unit && auditor->job->compares) {
            auditor_meet(auditor, &kernel->audited);
            is_new |= kernel->audited.is_chosen && replay_refuse(auditor, &kernel->audited, reason);
        }
    if (is_new)
        trace_save(&auditor->writer, true, NULL);
    shadow_on_launch(NULL, NULL);
}

static bool make_empty(ProgramGraph *graph) {
    CUgraph nothing = NULL;
    if (!graph->empty && !cuGraphCreate(&nothing, 0)) {
        if (cuGraphInstantiate(&graph->empty, nothing, 0))
            graph->empty = NULL;
        cuGraphDestroy(nothing);
    }
    return graph->empty;
}

static void launch_graph(const CUpti_CallbackData *call, CUstream stream) {
    ProgramGraph *graph = g_hash_table_lookup(graphs, GIVEN(cuGraphLaunch)->hGraph);
    if (graph && !graph->obstacle && !graph->is_of_interest) {
        shadow_on_launch(NULL, NULL);
        return;
    }
    if (!graph || graph->obstacle || !make_empty(graph)) {
        refuse(graph && graph->obstacle ? graph->obstacle : "cannot be copied");
        return;
    }
    GIVEN(cuGraphLaunch)->hGraph = graph->empty;
    FOR_EACH_ELEMENT (CUgraphNode, node, graph->nodes) {
        CUresult result = run_node(*node, call->context, stream);
        g_autoptr(GError) error = NULL;
        if (driver_is_faulted(result))
            pending_note_fault(result);
        if (!driver_succeeds(result, "cannot run a CUDA graph node by node", &error)) {
            injection_give_up(NULL, "%s", error->message);
            return;
        }
    }
}

static void note_capture(const CUpti_CallbackData *call) {
    CUresult result = *(CUresult *)call->functionReturnValue;
    if (g_str_has_prefix(call->functionName, "cuStreamBeginCapture"))
        injection.captures += !result;
    else if (g_str_has_prefix(call->functionName, "cuStreamEndCapture") && injection.captures &&
             result != CUDA_ERROR_ILLEGAL_STATE &&
             result != CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD &&
             result != CUDA_ERROR_STREAM_CAPTURE_UNMATCHED)
        injection.captures--;
}

void graphs_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    const char *name = call->functionName;
    bool has_ended = call->callbackSite == CUPTI_API_EXIT;
    if (has_ended)
        note_capture(call);
    if (!g_str_has_prefix(name, "cuGraph") || (has_ended && *(CUresult *)call->functionReturnValue))
        return;
    if (!graphs)
        graphs = g_hash_table_new_full(NULL, NULL, NULL, graph_free);
    if (id == CALL(cuGraphLaunch) || id == CALL(cuGraphLaunch_ptsz)) {
        CUstream stream = stream_of_call(call, GIVEN(cuGraphLaunch)->hStream);
        if (stream_is_captured(stream))
            return;
        if (has_ended)
            pending_add(NULL, stream);
        else
            launch_graph(call, stream);
    } else if (!has_ended) {
        return;
    } else if (g_str_has_prefix(name, "cuGraphInstantiate")) { // all begin alike
        instantiated(*GIVEN(cuGraphInstantiateWithFlags)->phGraphExec,
                     GIVEN(cuGraphInstantiateWithFlags)->hGraph);
    } else if (g_str_has_prefix(name, "cuGraphExecUpdate")) {
        instantiated(GIVEN(cuGraphExecUpdate_v2)->hGraphExec, GIVEN(cuGraphExecUpdate_v2)->hGraph);
    } else if (id == CALL(cuGraphExecDestroy)) {
        g_hash_table_remove(graphs, GIVEN(cuGraphExecDestroy)->hGraphExec);
    } else if ((g_str_has_prefix(name, "cuGraphExec") && strstr(name, "Set")) ||
               id == CALL(cuGraphNodeSetEnabled)) {
        changed(id, call);
    }
}
