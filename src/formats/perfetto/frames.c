#include "formats/perfetto/frames.h"

#include "formats/perfetto/demangle.h"
#include "formats/perfetto/packages.h"

#include <inttypes.h>

enum { FRAME_FUNCTION = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4, FRAME_LINE = 6 };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { MODULE_PATH = 1, MODULE_BUILD_ID = 2, MODULE_SYMBOLS = 3, SYMBOL_LINES = 2 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 3 };

typedef enum { FUNCTIONS, BUILD_IDS, PATHS, MAPPINGS, FRAMES, STACKS, TABLES } Table;

/* Each table's field in InternedData, and in the ProfilePacket, where Android 10 puts it. */
static const struct {
    unsigned interned, local;
} table_fields[TABLES] = {[FUNCTIONS] = {5, 1}, [BUILD_IDS] = {16, 1}, [PATHS] = {17, 1},
                          [MAPPINGS] = {19, 4}, [FRAMES] = {6, 2},     [STACKS] = {7, 3}};

/* A library, or another stretch of code. */
typedef struct {
    char *path, *package;
    const IdTable *symbols; /* by address */
} Module;

struct Frames {
    const TraceLoad *load;
    IdTable tables[TABLES];
    GHashTable *symbols;   /* to IdTables, by symbols_key */
    Module *modules;       /* for each row of the mappings, made when first needed */
    NameId **names;        /* for each row of the frames, likewise */
    GHashTable *demangled; /* from name to name */
};

static void add_to_tables(Frames *frames, Bytes message, bool interned)
{
    ProtoField field;
    for (Cursor cursor = {message}; proto_next(&cursor, &field);)
        for (Table table = 0; table < TABLES; table++)
            if (field.tag == BYTES_TAG(interned ? table_fields[table].interned : table_fields[table].local))
                id_table_add(&frames->tables[table], field.bytes);
}

/* The dump's own tables come last, and so hide what was interned. */
static void read_tables(Frames *frames)
{
    const Trace *trace = frames->load->trace;
    const TraceDump *dump = frames->load->dump;
    size_t first = dump->last_packet;
    while (first > 0 &&
           !(trace_packet(trace, first)->sequence == dump->sequence && trace_packet(trace, first)->resets))
        first--;
    for (size_t number = first; number <= dump->last_packet; number++)
        if (trace_packet(trace, number)->sequence == dump->sequence)
            add_to_tables(frames, trace_packet(trace, number)->interned, true);
    for (size_t number = dump->first_packet; number <= dump->last_packet; number++) {
        const Packet *packet = trace_packet(trace, number);
        if (packet->sequence == dump->sequence && packet->kind == PACKET_PROFILE)
            add_to_tables(frames, packet->body, false);
    }
    for (Table table = 0; table < TABLES; table++)
        id_table_seal(&frames->tables[table]);
}

static char *symbols_key(const char *path, Bytes build_id)
{
    enum { LONGEST_BUILD_ID = 256 };
    g_autofree char *id = g_base64_encode(build_id.data, MIN(build_id.size, LONGEST_BUILD_ID));
    return g_strconcat(id, " ", path, NULL);
}

static void free_symbols(void *table)
{
    id_table_clear(table);
    g_free(table);
}

static void seal_symbols(void *key, void *table, void *context)
{
    (void)key, (void)context;
    id_table_seal(table);
}

static void read_symbols(Frames *frames)
{
    Bytes module, symbol;
    for (size_t at = 0; trace_next(frames->load->trace, PACKET_SYMBOLS, &at, &module);) {
        g_autofree char *path = proto_text(module, MODULE_PATH);
        g_autofree char *key = symbols_key(path, proto_bytes(module, MODULE_BUILD_ID));
        IdTable *table = g_hash_table_lookup(frames->symbols, key);
        if (!table)
            g_hash_table_insert(frames->symbols, g_steal_pointer(&key), table = g_new0(IdTable, 1));
        for (ProtoList list = proto_list(module, MODULE_SYMBOLS); proto_next_bytes(&list, &symbol);)
            id_table_add(table, symbol);
    }
    g_hash_table_foreach(frames->symbols, seal_symbols, NULL);
}

Frames *frames_new(const TraceLoad *load)
{
    Frames *frames = g_new(Frames, 1);
    *frames = (Frames){.load = load,
                       .symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_symbols),
                       .demangled = g_hash_table_new(NULL, NULL)};
    read_tables(frames);
    read_symbols(frames);
    frames->modules = g_new0(Module, frames->tables[MAPPINGS].count + 1);
    frames->names = g_new0(NameId *, frames->tables[FRAMES].count + 1);
    return frames;
}

void frames_free(Frames *frames)
{
    for (size_t row = 0; row <= frames->tables[MAPPINGS].count; row++) {
        g_free(frames->modules[row].path);
        g_free(frames->modules[row].package);
    }
    for (size_t row = 0; row < frames->tables[FRAMES].count; row++)
        g_free(frames->names[row]);
    for (Table table = 0; table < TABLES; table++)
        id_table_clear(&frames->tables[table]);
    g_hash_table_unref(frames->symbols);
    g_hash_table_unref(frames->demangled);
    g_free(frames->modules);
    g_free(frames->names);
    g_free(frames);
}

Bytes frames_stack(const Frames *frames, uint64_t id)
{
    return id_table_find(&frames->tables[STACKS], id);
}

static Bytes find_string(const Frames *frames, Table table, uint64_t id)
{
    return proto_leading_bytes(id_table_find(&frames->tables[table], id), STRING_TEXT);
}

static char *join_path(const Frames *frames, Bytes mapping)
{
    GString *path = g_string_new(NULL);
    uint64_t id;
    for (ProtoList list = proto_list(mapping, MAPPING_PATH);
         path->len < LONGEST_TEXT && proto_next_number(&list, &id);) {
        g_autofree char *part = proto_copy_text(find_string(frames, PATHS, id));
        g_string_append_printf(path, "/%s", part);
    }
    return g_string_free(path, false);
}

static const Module *find_module(Frames *frames, uint64_t id)
{
    uint32_t row = id_table_row(&frames->tables[MAPPINGS], id);
    Module *module = &frames->modules[row];
    if (module->path)
        return module;
    Bytes mapping = id_table_at(&frames->tables[MAPPINGS], row);
    module->path = join_path(frames, mapping);
    module->package = package_of_location(module->path);
    g_autofree char *key =
        symbols_key(module->path, find_string(frames, BUILD_IDS, proto_number(mapping, MAPPING_BUILD_ID)));
    g_autofree char *key_of_any_build = symbols_key(module->path, (Bytes){0});
    module->symbols = g_hash_table_lookup(frames->symbols, key);
    if (!module->symbols)
        module->symbols = g_hash_table_lookup(frames->symbols, key_of_any_build);
    return module;
}

/* Appends what symbolizing found at the address, outermost first, and returns its line or 0. */
static uint64_t add_symbols(const Module *module, uint64_t address, GPtrArray *functions)
{
    Bytes symbol = module->symbols ? id_table_find(module->symbols, address) : (Bytes){0};
    uint64_t number = 0;
    Cursor cursor = {symbol};
    ProtoField line;
    for (size_t i = 0; i < MOST_INLINED && proto_next(&cursor, &line); i++) {
        Bytes name = proto_leading_bytes(line.bytes, LINE_FUNCTION);
        if (line.tag == BYTES_TAG(SYMBOL_LINES) && bytes_u8(name, 0)) {
            g_ptr_array_insert(functions, 0, proto_copy_text(name));
            number = proto_find_leading(line.bytes, NUMBER_TAG(LINE_NUMBER)).number;
        }
    }
    return number;
}

static GPtrArray *list_functions(Frames *frames, Bytes frame)
{
    const TraceLoad *load = frames->load;
    const Module *module = find_module(frames, proto_number(frame, FRAME_MAPPING));
    uint64_t address = proto_number(frame, FRAME_ADDRESS);
    g_autofree char *name =
        proto_copy_text(find_string(frames, FUNCTIONS, proto_number(frame, FRAME_FUNCTION)));
    g_autoptr(GPtrArray) symbols = g_ptr_array_new_with_free_func(g_free);
    uint64_t line = add_symbols(module, address, symbols);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
    if (renames_method(load->renames, module->package ? module->package : load->process->package, name,
                       line ? line : proto_number(frame, FRAME_LINE), functions))
        return g_steal_pointer(&functions);
    if (symbols->len > 0)
        return g_steal_pointer(&symbols);
    const char *file = strrchr(module->path, '/');
    g_ptr_array_add(functions, *name ? g_steal_pointer(&name)
                                     : g_strdup_printf("%s+0x%" PRIx64,
                                                       file && file[1] ? file + 1 : "(unknown)", address));
    return g_steal_pointer(&functions);
}

static NameId readable_name(Frames *frames, const char *function)
{
    Builder *builder = frames->load->builder;
    void *key = GUINT_TO_POINTER(builder_text(builder, function));
    NameId name = GPOINTER_TO_UINT(g_hash_table_lookup(frames->demangled, key));
    if (!name) {
        g_autofree char *demangled = demangle_symbol(function);
        name = builder_text(builder, demangled);
        g_hash_table_insert(frames->demangled, key, GUINT_TO_POINTER(name));
    }
    return name;
}

const NameId *frames_names(Frames *frames, uint64_t id)
{
    const IdTable *table = &frames->tables[FRAMES];
    uint32_t row = id_table_row(table, id);
    if (row < table->count && !frames->names[row]) {
        g_autoptr(GPtrArray) functions = list_functions(frames, id_table_at(table, row));
        frames->names[row] = g_new0(NameId, functions->len + 1);
        for (size_t i = 0; i < functions->len; i++)
            frames->names[row][i] = readable_name(frames, functions->pdata[i]);
    }
    return frames->names[row];
}
