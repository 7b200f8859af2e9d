// Hashes and logs the program's copies to the host, by the same rules as cudart/copy.c.
#include "inject/buffers.h"

CopyLog *copy_log;

bool copies_open(GError **error) {
    const RunJob *job = injection.auditor.job;
    copy_log = copy_log_open(job->logs_copies ? job->folder : NULL, injection.auditor.writer.number,
                             error);
    if (copy_log)
        copy_log_sha256(copy_log, injection.auditor.writer.heartbeat->copies_sha256);
    return copy_log != NULL;
}

void log_readback(Readback readback, const ShadowBuffer *source) {
    if (source) {
        readback.buffer_size = source->size;
        readback.kinds = source->kinds;
        readback.lacks_tags = source->has_untagged_writes && !source->has_doubtful_tags;
    }
    // No tag at all says that another's kernels wrote it, and then all of it counts.
    size_t count = readback.tags ? tag_count(readback.size) : 0;
    if (count && source && source->has_doubtful_tags && !readback.tags[0] &&
        memcmp(readback.tags, readback.tags + 1, count - 1) == 0)
        readback.tags = NULL;
    g_autoptr(GArray) pointers =
        injection.auditor.job->logs_copies
            ? memory_table_pointers(program_buffers, readback.bytes, readback.size)
            : NULL;
    readback.pointers = pointers;
    g_autoptr(GError) error = NULL;
    if (!copy_log_add(copy_log, &readback, &error))
        injection_give_up(NULL, "%s", error->message);
    if (readback.how == READ_COPY)
        copy_log_sha256(copy_log, injection.auditor.writer.heartbeat->copies_sha256);
}

void note_addresses(const uint8_t *bytes, size_t size) {
    enum { MOST_BYTES = 1 << 16 };
    for (size_t at = 0; size <= MOST_BYTES && at + 8 <= size; at += 8) {
        ShadowBuffer *buffer = memory_table_find(program_buffers, POINTER(bits_at(bytes, at, 8)));
        if (buffer && buffer->kind == MEMORY_PINNED)
            buffer->is_shared = true;
    }
}

// One end of a copy.
typedef struct {
    CUmemorytype type;
    uint8_t *start; // NULL for an array
    size_t pitch;
    size_t slice_pitch;
} CopySide;

#define END_OF(copy, end)                                                                          \
    copy_side((copy)->end##MemoryType, (copy)->end##Host, (copy)->end##Device,                     \
              (copy)->end##XInBytes +                                                              \
                  ((copy)->end##Z * (copy)->end##Height + (copy)->end##Y) * (copy)->end##Pitch,    \
              (copy)->end##Pitch, (copy)->end##Height)

static CopySide copy_side(CUmemorytype type, const void *host, CUdeviceptr device, size_t offset,
                          size_t pitch, size_t height) {
    uintptr_t start = type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device;
    return (CopySide){type, type == CU_MEMORYTYPE_ARRAY ? NULL : POINTER(start + offset), pitch,
                      pitch * height};
}

static bool is_on_host(CopySide end) {
    const ShadowBuffer *buffer = memory_table_find(program_buffers, end.start);
    // With unified addresses, the driver may take a device's buffer that is given as the host's.
    if (end.type != CU_MEMORYTYPE_UNIFIED)
        return end.type == CU_MEMORYTYPE_HOST && !(buffer && buffer->kind == MEMORY_DEVICE);
    CUmemorytype type = CU_MEMORYTYPE_HOST;
    if (!buffer)
        cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)end.start);
    return buffer ? buffer->kind == MEMORY_PINNED : type != CU_MEMORYTYPE_DEVICE;
}

static bool is_readback(const CUDA_MEMCPY3D *copy) {
    return copy->WidthInBytes && copy->Height && copy->Depth && !is_on_host(END_OF(copy, src)) &&
           is_on_host(END_OF(copy, dst));
}

static uint8_t *row_of(CopySide end, const CUDA_MEMCPY3D *copy, size_t row) {
    return end.start + row / copy->Height * end.slice_pitch + row % copy->Height * end.pitch;
}

static void read_back(const CUDA_MEMCPY3D *copy) {
    CopySide from = END_OF(copy, src);
    CopySide to = END_OF(copy, dst);
    size_t width = copy->WidthInBytes;
    size_t rows = copy->Height * copy->Depth;
    const ShadowBuffer *source = memory_table_find(program_buffers, from.start);
    Readback readback = {to.start, .size = width * rows};
    readback.offset = source ? (size_t)(from.start - source->start) : 0;
    g_autofree uint8_t *bytes = rows > 1 ? g_malloc(readback.size) : NULL;
    bool has_tags = source && source->pages && readback.offset % STORED_UNIT == 0;
    g_autofree uint8_t *tags = has_tags ? g_malloc0(tag_count(readback.size) + 1) : NULL;
    for (size_t r = 0; r < rows; r++) {
        if (bytes)
            memcpy(bytes + r * width, row_of(to, copy, r), width);
        if (tags)
            buffer_read_tags(source, (size_t)(row_of(from, copy, r) - source->start), width,
                             tags + r * width / STORED_UNIT);
    }
    readback.bytes = bytes ?: to.start;
    readback.tags = tags;
    log_readback(readback, source);
}

static void move_tags(const CUDA_MEMCPY3D *copy) {
    CopySide from = END_OF(copy, src);
    CopySide to = END_OF(copy, dst);
    ShadowBuffer *target = memory_table_find(program_buffers, to.start);
    if (is_on_host(from) && from.start && copy->Height * copy->Depth == 1)
        note_addresses(from.start, copy->WidthInBytes);
    if (!target || !from.start || is_on_host(from))
        return;
    views_note_written(target);
    for (size_t r = 0; r < copy->Height * copy->Depth; r++)
        memory_table_copy_tags(program_buffers, row_of(to, copy, r), row_of(from, copy, r),
                               copy->WidthInBytes);
}

// A copy whose stream stood still. It may be waiting for the host, which then has to go on.
static CUDA_MEMCPY3D late_copy;
static CUevent late_end; // or NULL

void copies_catch_up(void) {
    CUresult state = late_end ? cuEventQuery(late_end) : CUDA_ERROR_NOT_READY;
    if (state == CUDA_ERROR_NOT_READY)
        return;
    cuEventDestroy(g_steal_pointer(&late_end));
    if (!state && memory_table_find(program_buffers, END_OF(&late_copy, dst).start))
        read_back(&late_copy);
}

// The driver's own wait has no limit, and would keep a hang from being seen.
static CUresult wait_while_moving(CUstream stream, double patience) {
    CUresult state;
    double moved = seconds_now();
    for (uint32_t first = pending_first();
         (state = cuStreamQuery(stream)) == CUDA_ERROR_NOT_READY &&
         seconds_now() - moved < patience;
         pause_since(moved)) {
        pending_watch();
        moved = first == pending_first() ? moved : seconds_now();
        first = pending_first();
    }
    return state;
}

// The bytes are not there yet, and later the program may have used them up.
static void read_back_queued(const CUDA_MEMCPY3D *copy, CUstream stream) {
    enum { SECONDS = 2, SECONDS_AFTER_A_LATE_ONE = 60 };
    if (injection.auditor.writer.trace.stop)
        return;
    CUresult state = wait_while_moving(stream, late_end ? SECONDS_AFTER_A_LATE_ONE : SECONDS);
    copies_catch_up();
    if (!state) {
        read_back(copy);
    } else if (state == CUDA_ERROR_NOT_READY) {
        if (late_end || !memory_table_find(program_buffers, END_OF(copy, dst).start) ||
            cuEventCreate(&late_end, CU_EVENT_DISABLE_TIMING) || cuEventRecord(late_end, stream))
            injection_give_up(NULL,
                              "its copies to the host wait for the host, so they cannot be read");
        else
            late_copy = *copy;
    }
}

// `stream` is NULL for a call that has waited.
static void on_copy(const CUpti_CallbackData *call, CUDA_MEMCPY3D copy, const CUstream *stream) {
    bool is_read = is_readback(&copy);
    if (stream && stream_is_captured(stream_of_call(call, *stream)))
        return;
    if (!is_read)
        move_tags(&copy);
    else if (stream)
        read_back_queued(&copy, stream_of_call(call, *stream));
    else
        read_back(&copy);
    if (!stream && is_read)
        views_show();
}

static CUDA_MEMCPY3D linear(CUmemorytype to_type, uintptr_t to, CUmemorytype from_type,
                            uintptr_t from, size_t size) {
    return (CUDA_MEMCPY3D){.srcMemoryType = from_type,
                           .srcHost = POINTER(from),
                           .srcDevice = from,
                           .dstMemoryType = to_type,
                           .dstHost = POINTER(to),
                           .dstDevice = to,
                           .WidthInBytes = size,
                           .Height = 1,
                           .Depth = 1};
}

static CUDA_MEMCPY3D planar(const CUDA_MEMCPY2D *copy) {
#define SAME(member) .member = copy->member
#define SAME_END(end)                                                                              \
    SAME(end##XInBytes), SAME(end##Y), SAME(end##MemoryType), SAME(end##Host), SAME(end##Device),  \
        SAME(end##Pitch)
    return (CUDA_MEMCPY3D){SAME_END(src), SAME_END(dst), SAME(WidthInBytes), SAME(Height),
                           .Depth = 1};
}

#define ANY(to, from, size) linear(CU_MEMORYTYPE_UNIFIED, to, CU_MEMORYTYPE_UNIFIED, from, size)
#define FROM_HOST                                                                                  \
    linear(CU_MEMORYTYPE_DEVICE, p->dstDevice, CU_MEMORYTYPE_HOST, (uintptr_t)p->srcHost,          \
           p->ByteCount)
#define TO_HOST(type, from)                                                                        \
    linear(CU_MEMORYTYPE_HOST, (uintptr_t)p->dstHost, type, from, p->ByteCount)

#if CUDA_VERSION >= 13000
static void on_box(const CUpti_CallbackData *call, const CUDA_MEMCPY3D_BATCH_OP *box,
                   CUstream stream) {
    CUDA_MEMCPY3D copy = ANY(box->dst.op.ptr.ptr, box->src.op.ptr.ptr, box->extent.width);
    if (box->dst.type != CU_MEMCPY_OPERAND_TYPE_POINTER)
        return;
    if (box->src.type != CU_MEMCPY_OPERAND_TYPE_POINTER) {
        if (is_on_host(END_OF(&copy, dst)))
            injection_give_up(NULL, "it reads an array back by cudaMemcpy3DBatchAsync(), which is "
                                    "not followed: use cudaMemcpy3DAsync()");
        return;
    }
    copy.Height = box->extent.height;
    copy.Depth = box->extent.depth;
    copy.srcPitch = box->src.op.ptr.rowLength ?: copy.WidthInBytes;
    copy.dstPitch = box->dst.op.ptr.rowLength ?: copy.WidthInBytes;
    copy.srcHeight = box->src.op.ptr.layerHeight ?: copy.Height;
    copy.dstHeight = box->dst.op.ptr.layerHeight ?: copy.Height;
    on_copy(call, copy, &stream);
}
#endif

// Each has a second form, for programs with a default stream in each thread.
#define WAITING(name, copy)                                                                        \
    AFTER(name, on_copy(call, copy, NULL));                                                        \
    AFTER(name##_ptds, on_copy(call, copy, NULL))
#define ON_STREAM(name, action)                                                                    \
    AFTER(name, action);                                                                           \
    AFTER(name##_ptsz, action)
#define QUEUED(name, copy) ON_STREAM(name, on_copy(call, copy, &p->hStream))

void copies_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call) {
    switch (id) {
        WAITING(cuMemcpy, ANY(p->dst, p->src, p->ByteCount));
        QUEUED(cuMemcpyAsync, ANY(p->dst, p->src, p->ByteCount));
        WAITING(cuMemcpyDtoH_v2, TO_HOST(CU_MEMORYTYPE_DEVICE, p->srcDevice));
        QUEUED(cuMemcpyDtoHAsync_v2, TO_HOST(CU_MEMORYTYPE_DEVICE, p->srcDevice));
        WAITING(cuMemcpyHtoD_v2, FROM_HOST);
        QUEUED(cuMemcpyHtoDAsync_v2, FROM_HOST);
        WAITING(cuMemcpyAtoH_v2, TO_HOST(CU_MEMORYTYPE_ARRAY, 0));
        QUEUED(cuMemcpyAtoHAsync_v2, TO_HOST(CU_MEMORYTYPE_ARRAY, 0));
        WAITING(cuMemcpyDtoD_v2, ANY(p->dstDevice, p->srcDevice, p->ByteCount));
        QUEUED(cuMemcpyDtoDAsync_v2, ANY(p->dstDevice, p->srcDevice, p->ByteCount));
        WAITING(cuMemcpy2D_v2, planar(p->pCopy));
        WAITING(cuMemcpy2DUnaligned_v2, planar(p->pCopy));
        QUEUED(cuMemcpy2DAsync_v2, planar(p->pCopy));
        WAITING(cuMemcpy3D_v2, *p->pCopy);
        QUEUED(cuMemcpy3DAsync_v2, *p->pCopy);
#if CUDA_VERSION >= 13000
        ON_STREAM(cuMemcpyBatchAsync_v2,
                  for (size_t c = 0; c < p->count; c++)
                      on_copy(call, ANY(p->dsts[c], p->srcs[c], p->sizes[c]), &p->hStream));
        ON_STREAM(cuMemcpy3DBatchAsync_v2,
                  for (size_t b = 0; b < p->numOps; b++) on_box(call, &p->opList[b], p->hStream));
#endif
#if CUDA_VERSION >= 13000
    case CALL(cuCtxSynchronize_v2):
#endif
    case CALL(cuCtxSynchronize):
    case CALL(cuStreamSynchronize):
    case CALL(cuStreamSynchronize_ptsz):
    case CALL(cuStreamQuery):
    case CALL(cuStreamQuery_ptsz):
    case CALL(cuEventSynchronize):
    case CALL(cuEventQuery):
        if (call_succeeded(call))
            views_show();
        break;
    default:
        break;
    }
}
