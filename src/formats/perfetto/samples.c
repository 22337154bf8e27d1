/* Loads a heapprofd dump: one tree of calls, in which stacks that spell the same names are one. */
#include "base/text.h"
#include "formats/perfetto/frames.h"
#include "heap/interner.h"

enum { DUMP_SAMPLES = 2, DUMP_INTERVAL = 12, DUMP_FIRST_INTERVAL = 13 };
enum { SAMPLE_STACK = 1, ALLOCATED = 2, FREED = 3, ALLOCATIONS = 5, FREES = 6, PEAK = 8, PEAK_COUNT = 9 };
enum { STACK_FRAMES = 2 };

/* Real stacks have a few hundred frames. The rest of a deeper one is left out, but not its samples. */
enum { DEEPEST_STACK = 10000 };

/* A frame that no other stack has takes bytes of the file even when compressed, and is a few calls with those
 * that are inlined in it. */
enum { CALLS_ALLOWANCE = 1 << 18, CALLS_PER_BYTE = 8 };

/* Fields of ProcessHeapSamples by which the profiler reports that it failed. */
static const struct {
    unsigned field;
    const char *limit;
} troubles[] = {
    {4, "The process was not sampled, because another trace was already sampling it."},
    {7, "Sampling ended early, because the process filled its buffer; raise shmem_size_bytes."},
    {8, "Sampling ended early, because the process's buffer was corrupted."},
    {10, "Sampling ended early, because the profiler reached its limit of memory or processor time."},
    {14, "Sampling ended early, because of an error or a timeout in the process."},
};

typedef struct {
    uint64_t bytes, count;
} Weight;

typedef struct {
    uint32_t caller;
    NameId name;
} Step;

typedef struct {
    const TraceLoad *load;
    Frames *frames;
    Interner *steps; /* numbers the calls */
    GArray *calls;
    uint64_t most_calls;
    GHashTable *leaves; /* from a Callstack's data to its innermost call */

    Weight allocated;
    uint64_t interval;
    bool at_peak, lacks_counts, lacks_stacks;
    bool troubled[G_N_ELEMENTS(troubles)];
} Sampling;

static uint32_t find_call(Sampling *sampling, uint32_t caller, NameId name)
{
    uint32_t call = interner_add(sampling->steps, &(Step){caller, name}, sizeof(Step), 0) / sizeof(Step);
    if (call == sampling->calls->len)
        g_array_append_vals(sampling->calls, &(Call){.caller = caller, .name = name}, 1);
    return call;
}

static bool has_too_many_calls(const Sampling *sampling)
{
    return sampling->calls->len > sampling->most_calls;
}

static uint32_t find_unknown_call(Sampling *sampling, uint32_t caller)
{
    sampling->lacks_stacks = true;
    return find_call(sampling, caller, builder_text(sampling->load->builder, "(not in the trace)"));
}

static uint32_t follow_stack(Sampling *sampling, Bytes stack)
{
    if (!stack.data)
        return find_unknown_call(sampling, NO_CALLER);
    uint32_t call = NO_CALLER;
    uint64_t frame;
    ProtoList list = proto_list(stack, STACK_FRAMES);
    for (size_t depth = 0; depth < DEEPEST_STACK && proto_next_number(&list, &frame); depth++) {
        const NameId *name = frames_names(sampling->frames, frame);
        if (!name)
            call = find_unknown_call(sampling, call);
        for (; name && *name; name++)
            call = find_call(sampling, call, *name);
    }
    return call == NO_CALLER ? find_call(sampling, call, builder_text(sampling->load->builder, "(no stack)"))
                             : call;
}

static Call *find_leaf(Sampling *sampling, uint64_t stack_id)
{
    Bytes stack = frames_stack(sampling->frames, stack_id);
    void *leaf;
    if (!g_hash_table_lookup_extended(sampling->leaves, stack.data, NULL, &leaf)) {
        leaf = GUINT_TO_POINTER(follow_stack(sampling, stack));
        g_hash_table_insert(sampling->leaves, (void *)stack.data, leaf);
    }
    return &g_array_index(sampling->calls, Call, GPOINTER_TO_UINT(leaf));
}

static uint64_t remaining(uint64_t allocated, uint64_t freed)
{
    return allocated - MIN(freed, allocated);
}

/* The values are totals since sampling began, so one dump stands alone. */
static Weight weigh_sample(Sampling *sampling, Bytes sample, bool sound_peak_count)
{
    ProtoField peak = proto_find(sample, NUMBER_TAG(PEAK));
    if (peak.tag) {
        sampling->at_peak = true;
        sampling->lacks_counts |= !sound_peak_count;
        return (Weight){peak.number, sound_peak_count ? proto_number(sample, PEAK_COUNT) : 0};
    }
    Weight allocated = {proto_number(sample, ALLOCATED), proto_number(sample, ALLOCATIONS)};
    sampling->allocated.bytes += allocated.bytes;
    sampling->allocated.count += allocated.count;
    if (catalog_is_java_sampling(sampling->load->dump))
        return allocated;
    return (Weight){remaining(allocated.bytes, proto_number(sample, FREED)),
                    remaining(allocated.count, proto_number(sample, FREES))};
}

static void add_part(Sampling *sampling, Bytes part)
{
    /* The counts at the peak were wrong until just before this field was added. */
    bool sound_peak_count = proto_number(part, DUMP_FIRST_INTERVAL) > 0;
    sampling->interval = MAX(sampling->interval, proto_number(part, DUMP_INTERVAL));
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++)
        sampling->troubled[i] |= proto_number(part, troubles[i].field) != 0;
    Bytes sample;
    for (ProtoList list = proto_list(part, DUMP_SAMPLES); proto_next_bytes(&list, &sample);) {
        if (task_cancelled(sampling->load->task) || has_too_many_calls(sampling))
            return;
        Weight weight = weigh_sample(sampling, sample, sound_peak_count);
        if (weight.bytes == 0 && weight.count == 0)
            continue;
        Call *call = find_leaf(sampling, proto_number(sample, SAMPLE_STACK));
        call->bytes += weight.bytes;
        call->count += weight.count;
    }
}

static void describe(const Sampling *sampling)
{
    Builder *builder = sampling->load->builder;
    bool java = catalog_is_java_sampling(sampling->load->dump);
    builder->facts.has = HAS_CALLS;
    builder->facts.format = builder_text(builder, "Perfetto heap samples");
    builder->facts.calls_are = builder_text(builder, java                ? "allocated (not live memory)"
                                                     : sampling->at_peak ? "unreleased at the peak"
                                                                         : "unreleased");
    builder->facts.advice =
        builder_text(builder, "For objects and leaks, record with the data source android.java_hprof.");
    builder_note(builder, "Heap", "%s", sampling->load->dump->heap);
    if (sampling->interval)
        builder_note(builder, "Sampling interval", "%s", figure_size(sampling->interval).text);
    if (!java && !sampling->at_peak)
        builder_note(builder, "Allocated since the start", "%s in %s sample%s",
                     figure_size(sampling->allocated.bytes).text,
                     figure_count(sampling->allocated.count).text, plural(sampling->allocated.count));
    builder_limit(builder, "These are samples by call stack: this dump has no objects and no references.");
    builder_limit(builder, "Bytes are estimates, and counts are of samples, not of allocations.");
    if (java)
        builder_limit(builder, "Java samples are allocations, not live memory: frees are not recorded.");
    if (sampling->lacks_counts)
        builder_limit(builder, "This release's counts at the peak are unsound, and are left out.");
    if (sampling->lacks_stacks)
        builder_warn(builder, "Some call stacks are missing from the trace.");
    builder->facts.incomplete |= sampling->lacks_stacks;
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++) {
        builder->facts.incomplete |= sampling->troubled[i];
        if (sampling->troubled[i])
            builder_warn(builder, "%s", troubles[i].limit);
    }
}

bool samples_load(const TraceLoad *load, GError **error)
{
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Call));
    g_autoptr(GHashTable) leaves = g_hash_table_new(NULL, NULL);
    Sampling sampling = {.load = load,
                         .frames = frames_new(load),
                         .steps = interner_new(),
                         .calls = calls,
                         .leaves = leaves,
                         .most_calls = CALLS_ALLOWANCE + load->trace->file_size * CALLS_PER_BYTE};
    task_begin(load->task, "Reading samples", load->dump->parts->len);
    for (size_t i = 0; i < load->dump->parts->len; i++) {
        add_part(&sampling, dump_part(load->dump, i)->bytes);
        task_advance(load->task, 1);
    }
    for (size_t i = 0; i < calls->len; i++)
        builder_add_call(load->builder, g_array_index(calls, Call, i));
    describe(&sampling);
    frames_free(sampling.frames);
    interner_free(sampling.steps);
    if (has_too_many_calls(&sampling))
        return failure(error, "is corrupt: its stacks make more than %s calls, over %d for each of its bytes",
                       figure_count(sampling.most_calls).text, CALLS_PER_BYTE);
    return task_check(load->task, error);
}
