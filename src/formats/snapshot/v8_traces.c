/* A .heaptimeline names the call stack that allocated each object. */
#include "formats/snapshot/v8.h"

typedef struct {
    const Load *load;
    uint32_t *names, *scripts, *lines; /* by function */
    uint64_t function_count;
    GHashTable *frames; /* the file's id of a frame to its position plus one */
    GArray *calls;
} Traces;

static NameId name_of_function(const Traces *traces, uint64_t function)
{
    const Load *load = traces->load;
    if (function >= traces->function_count)
        return builder_text(load->builder, "(unknown)");
    const char *name = load_text(load, traces->names[function]);
    g_autoptr(GString) label = g_string_new(*name ? name : "anonymous");
    const char *script = load_text(load, traces->scripts[function]);
    if (*script)
        g_string_append_printf(label, " (%s:%u)", script, traces->lines[function]);
    return builder_text(load->builder, label->str);
}

/* A frame is its id, its function, two totals, and the list of the frames that it calls. */
static void read_tree(const Traces *traces)
{
    Bytes text = traces->load->document.trace_tree;
    uint64_t fields[2] = {0};
    uint32_t caller = NO_CALLER;
    size_t field = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (g_ascii_isdigit(text.data[at])) {
            if (field < G_N_ELEMENTS(fields))
                fields[field] = fields[field] * 10 + text.data[at] - '0';
            field += !g_ascii_isdigit(bytes_u8(text, at + 1));
        } else if (text.data[at] == '[' && field > 0) {
            Call call = {caller, name_of_function(traces, fields[1])};
            g_array_append_val(traces->calls, call);
            caller = traces->calls->len - 1;
            g_hash_table_insert(traces->frames, GUINT_TO_POINTER((uint32_t)fields[0]),
                                GUINT_TO_POINTER(caller + 1));
            field = fields[0] = fields[1] = 0;
        } else if (text.data[at] == ']' && caller != NO_CALLER) {
            caller = g_array_index(traces->calls, Call, caller).caller;
        }
    }
}

static void add_calls(const Traces *traces)
{
    const Load *load = traces->load;
    for (Node node = 0; node < load->node_count; node++) {
        uint32_t frame =
            load->traces[node]
                ? GPOINTER_TO_UINT(g_hash_table_lookup(traces->frames, GUINT_TO_POINTER(load->traces[node])))
                : 0;
        if (frame) {
            g_array_index(traces->calls, Call, frame - 1).bytes += load->sizes[node];
            g_array_index(traces->calls, Call, frame - 1).count++;
            load->builder->facts.has |= HAS_CALLS;
        }
    }
    if (!(load->builder->facts.has & HAS_CALLS))
        return;
    load->builder->facts.calls_are = builder_text(load->builder, "unreleased");
    for (size_t i = 0; i < traces->calls->len; i++)
        builder_add_call(load->builder, g_array_index(traces->calls, Call, i));
}

bool v8_read_traces(const Load *load, GError **error)
{
    if (!load->traces)
        return true;
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Call));
    Traces traces = {load, .frames = frames, .calls = calls};
    const WantedField fields[] = {
        {"name", &traces.names, 4}, {"script_name", &traces.scripts, 4}, {"line", &traces.lines, 4}, {0}};
    bool parsed = document_parse(&load->document, ARRAY_TRACE_FUNCTIONS, "trace_function_info_fields", fields,
                                 &traces.function_count, load->task, error);
    if (parsed) {
        read_tree(&traces);
        add_calls(&traces);
    }
    pages_free(traces.names);
    pages_free(traces.scripts);
    pages_free(traces.lines);
    return parsed;
}
