/* Joins each class's two items, one with its name and one with its fields, and says what its objects are. */
#include "formats/rawheap_static/load.h"

enum { LONGEST_NAME = 1000, ARRAY_FLAG = 1 };

typedef struct {
    Layout layout;
    Described described;
    NameId name;
    bool array;
    enum { WAITING, ENTERED, ADDED } progress;
} Row;

typedef struct {
    Builder *builder;
    GHashTable *texts; /* text id to NameId */
    GHashTable *rows;  /* class id to Row */
    GArray *names;
} Table;

/* The standard library moves its classes between std.core and escompat. */
static const struct {
    const char *name;
    Kind kind;
    Role role;
    const char *parts[PART_COUNT];
} library_classes[] = {
    {"Array", KIND_ARRAY, ROLE_ARRAY, {"buffer", "actualLength"}},
    {"Map", KIND_MAP, ROLE_MAP, {"data", "sizeVal", "numEntries", "buckets"}},
    {"Set", KIND_SET, ROLE_SET, {"elements"}},
    {"String", KIND_OTHER, ROLE_STRING},
    {"Promise", KIND_OTHER, ROLE_PROMISE},
    {"Null", KIND_NULL, ROLE_INSTANCE},
    {"Boolean", KIND_BOX, ROLE_INSTANCE},
    {"Byte", KIND_BOX, ROLE_INSTANCE},
    {"Char", KIND_BOX, ROLE_INSTANCE},
    {"Short", KIND_BOX, ROLE_INSTANCE},
    {"Int", KIND_BOX, ROLE_INSTANCE},
    {"Long", KIND_BOX, ROLE_INSTANCE},
    {"Float", KIND_BOX, ROLE_INSTANCE},
    {"Double", KIND_BOX, ROLE_INSTANCE},
};

static void read_text(void *context, Cursor item)
{
    Table *table = context;
    uint32_t id = cursor_le32(&item), length = cursor_le32(&item);
    Bytes text = cursor_take(&item, length);
    NameId name = builder_name(table->builder, (const char *)text.data, MIN(text.size, LONGEST_NAME));
    g_hash_table_insert(table->texts, GUINT_TO_POINTER(id), GUINT_TO_POINTER(name));
}

static NameId text_of(const Table *table, uint32_t id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table->texts, GUINT_TO_POINTER(id)));
}

static Row *find_row(const Table *table, uint32_t id)
{
    return g_hash_table_lookup(table->rows, GUINT_TO_POINTER(id));
}

/* NULL for id 0. */
static Row *find_or_add_row(Table *table, uint32_t id)
{
    Row *row = find_row(table, id);
    if (!row && id) {
        row = g_new0(Row, 1);
        row->layout.id = id;
        g_hash_table_insert(table->rows, GUINT_TO_POINTER(id), row);
    }
    return row;
}

static void read_class_name(void *context, Cursor item)
{
    Bytes bytes = cursor_take(&item, CLASS_NAME_BYTES);
    Row *row = find_or_add_row(context, bytes_le32(bytes, 4));
    if (row) {
        row->name = text_of(context, bytes_le32(bytes, 12));
        row->array = bytes_le32(bytes, 17) & ARRAY_FLAG;
    }
}

static uint32_t read_field_names(Table *table, Cursor *item)
{
    uint32_t count = cursor_le16(item);
    for (uint32_t i = 0; i < count; i++) {
        NameId name = text_of(table, bytes_le32(cursor_take(item, FIELD_BYTES), 0));
        builder_field_name(table->builder, name);
        g_array_append_val(table->names, name);
    }
    return count;
}

static void read_class(void *context, Cursor item)
{
    Table *table = context;
    size_t offset = item.at;
    Bytes head = cursor_take(&item, CLASS_HEAD_BYTES);
    Row *row = find_or_add_row(table, bytes_le32(head, 0));
    if (!row)
        return;
    row->described.offset = offset;
    row->layout.super_id = bytes_le32(head, 8);
    row->layout.first_name = table->names->len;
    row->layout.static_count = read_field_names(table, &item);
    row->layout.field_count = read_field_names(table, &item);
    row->layout.static_values = cursor_le16(&item);
    row->layout.statics_at = item.at;
}

static bool has_any_prefix(const char *name, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(name, *prefixes))
        prefixes++;
    return *prefixes;
}

/* A name is a module's, a dot and the class's own. The system's classes go by their own names, as they do in
 * dynamic ArkTS, so that one leak rule serves both runtimes. */
static Class parse_name(Builder *builder, const char *name)
{
    static const char *const runtime[] = {"std.", "escompat.", NULL};
    static const char *const system[] = {"arkui.", "@ohos.", "@system.", "@koalaui.", NULL};
    const char *dot = strrchr(name, '.');
    Class class = {.name = builder_text(builder, *name ? name : "(unknown)"), .origin = ORIGIN_VM};
    if (!dot || has_any_prefix(name, runtime))
        return class;
    class.origin = has_any_prefix(name, system) ? ORIGIN_FRAMEWORK : ORIGIN_APP;
    if (class.origin == ORIGIN_FRAMEWORK && dot[1]) {
        class.name = builder_text(builder, dot + 1);
        class.file = builder_name(builder, name, (size_t)(dot - name));
    }
    return class;
}

/* Inherited fields come last, and a subclass may reuse their names. */
static uint32_t inherited_field(const Table *table, const Layout *layout, const char *name)
{
    for (uint32_t field = layout->field_count; name && field-- > 0;) {
        NameId found = g_array_index(table->names, NameId, layout->first_name + layout->static_count + field);
        if (g_str_equal(builder_name_text(table->builder, found), name))
            return field;
    }
    return NO_FIELD;
}

static bool is_library_class(const char *name, const char *own)
{
    static const char *const modules[] = {"std.core.", "escompat."};
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++)
        if (g_str_has_prefix(name, modules[i]))
            return g_str_equal(name + strlen(modules[i]), own);
    return false;
}

/* Sets the layout's kind and parts. A container's subclass is a container too. */
static Role find_role(const Table *table, Row *row, const char *name, const Row *super)
{
    Layout *layout = &row->layout;
    memset(layout->parts, 0xff, sizeof layout->parts);
    for (size_t i = 0; i < G_N_ELEMENTS(library_classes); i++) {
        bool container = library_classes[i].parts[PART_DATA];
        if (!is_library_class(name, library_classes[i].name) &&
            !(container && super && super->layout.kind == library_classes[i].kind))
            continue;
        for (Part part = 0; part < PART_COUNT; part++)
            layout->parts[part] = inherited_field(table, layout, library_classes[i].parts[part]);
        if (container && layout->parts[PART_DATA] == NO_FIELD)
            break;
        layout->kind = library_classes[i].kind;
        return library_classes[i].role;
    }
    if (row->array)
        return ROLE_ARRAY;
    if (!strstr(name, "%%lambda-"))
        return ROLE_INSTANCE;
    layout->kind = KIND_LAMBDA;
    return ROLE_FUNCTION;
}

static void add_class(const Table *table, Row *row)
{
    Builder *builder = table->builder;
    const Row *super = find_row(table, row->layout.super_id);
    super = super && super->progress == ADDED ? super : NULL;
    g_autofree char *name = g_strdup(builder_name_text(builder, row->name));
    Class class = parse_name(builder, name);
    class.role = find_role(table, row, name, super);
    class.super = super ? super->described.instances : NO_CLASS;
    row->described.instances = builder_class(builder, class);
    /* A module's top-level variables are the statics of a class that the compiler makes. */
    class.role = g_str_has_suffix(name, "ETSGLOBAL") ? ROLE_GLOBAL : ROLE_CLASS;
    class.super = NO_CLASS;
    row->described.itself = builder_class(builder, class);
    row->progress = ADDED;
}

static void add_with_ancestors(const Table *table, Row *row, GPtrArray *chain)
{
    for (; row && row->progress == WAITING; row = find_row(table, row->layout.super_id)) {
        row->progress = ENTERED;
        g_ptr_array_add(chain, row);
    }
    while (chain->len)
        add_class(table, g_ptr_array_steal_index(chain, chain->len - 1));
}

static int compare_ids(const void *left, const void *right)
{
    return ORDER(GPOINTER_TO_UINT(*(void *const *)left), GPOINTER_TO_UINT(*(void *const *)right));
}

void static_load_classes(Load *load)
{
    g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(NameId));
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    Table table = {load->builder, texts, rows, names};
    records_each(&load->records, TAG_TEXT, read_text, &table);
    records_each(&load->records, TAG_CLASS_NAME, read_class_name, &table);
    records_each(&load->records, TAG_CLASS, read_class, &table);

    unsigned count;
    g_autofree void **ids = g_hash_table_get_keys_as_array(rows, &count);
    qsort(ids, count, sizeof *ids, compare_ids);
    Layout *layouts = pages_new(Layout, count);
    load->described = g_new(Described, count);
    load->layout_numbers = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        Row *row = find_row(&table, GPOINTER_TO_UINT(ids[i]));
        add_with_ancestors(&table, row, chain);
        layouts[i] = row->layout;
        load->described[i] = row->described;
        g_hash_table_insert(load->layout_numbers, ids[i], GSIZE_TO_POINTER(i + 1));
    }
    Store *store = load->builder->store;
    load->dump.layouts = store_put(store, "static.layouts", layouts, count * sizeof *layouts);
    load->dump.layout_count = count;
    load->dump.names = store_put_copy(store, "static.names", names->data, names->len * sizeof(NameId));
    load->dump.name_count = names->len;
}
