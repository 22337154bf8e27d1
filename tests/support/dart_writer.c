#include "support/dart_writer.h"

#include <string.h>

enum { NO_DATA, NULL_DATA, BOOLEAN, INTEGER, DOUBLE, LATIN1, UTF16, LENGTH, NAME, KEPT_UNITS = 128 };

typedef struct {
    uint32_t class, size, hash;
    uint32_t data_end, slots_end; /* each starts where the object before ends */
} Entry;

struct DartWriter {
    GHashTable *class_numbers, *smis;
    GByteArray *classes, *data, *external;
    GArray *entries, *slots, *roots;
    uint64_t used, external_count, external_bytes;
};

static void put_number(GByteArray *out, uint64_t number)
{
    uint8_t bytes[10];
    unsigned length = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[length++] = (uint8_t)(number | 0x80);
    bytes[length++] = (uint8_t)number;
    g_byte_array_append(out, bytes, length);
}

static void put_text(GByteArray *out, const char *text)
{
    put_number(out, strlen(text));
    g_byte_array_append(out, (const uint8_t *)text, strlen(text));
}

unsigned dart_class(DartWriter *writer, const char *library, const char *name, const char *fields)
{
    g_autofree char *key = g_strconcat(library, " ", name, NULL);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->class_numbers, key));
    if (number)
        return number;
    number = g_hash_table_size(writer->class_numbers) + 1;
    g_hash_table_insert(writer->class_numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    g_auto(GStrv) names = g_strsplit(fields, " ", 0);
    put_number(writer->classes, 0);
    put_text(writer->classes, name);
    put_text(writer->classes, "");
    put_text(writer->classes, library);
    put_text(writer->classes, "");
    put_number(writer->classes, g_strv_length(names));
    for (size_t slot = 0; names[slot]; slot++) {
        put_number(writer->classes, 1);
        put_number(writer->classes, slot);
        put_text(writer->classes, names[slot]);
        put_text(writer->classes, "");
    }
    return number;
}

static unsigned core_class(DartWriter *writer, const char *name, const char *fields)
{
    return dart_class(writer, "dart:core", name, fields);
}

static Entry *entry_of(const DartWriter *writer, DartId object)
{
    return &g_array_index(writer->entries, Entry, object);
}

/* Closes an object whose data has been put. */
static DartId add(DartWriter *writer, unsigned class, size_t size, const DartId *slots, size_t count)
{
    DartId id = writer->entries->len;
    g_array_append_vals(writer->slots, slots, count);
    Entry entry = {class, (size + 15) / 16 * 16, 0, writer->data->len, writer->slots->len};
    g_array_append_val(writer->entries, entry);
    writer->used += entry.size;
    return id;
}

static DartId add_with_number(DartWriter *writer, unsigned class, unsigned tag, uint64_t number, size_t size,
                              const DartId *slots, size_t count)
{
    put_number(writer->data, tag);
    put_number(writer->data, number);
    return add(writer, class, size, slots, count);
}

DartId dart_new(DartWriter *writer, unsigned class, const DartId *slots, size_t count)
{
    put_number(writer->data, NO_DATA);
    DartId id = add(writer, class, 8 + 8 * count, slots, count);
    dart_set_hash(writer, id, id * UINT32_C(2654435761));
    return id;
}

DartId dart_named(DartWriter *writer, unsigned class, const char *name, const DartId *slots, size_t count)
{
    put_number(writer->data, NAME);
    put_text(writer->data, name);
    return add(writer, class, 0, slots, count);
}

DartWriter *dart_writer_new(void)
{
    DartWriter *writer = g_new(DartWriter, 1);
    *writer = (DartWriter){.class_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .smis = g_hash_table_new(NULL, NULL),
                           .classes = g_byte_array_new(),
                           .data = g_byte_array_new(),
                           .external = g_byte_array_new(),
                           .entries = g_array_new(false, true, sizeof(Entry)),
                           .slots = g_array_new(false, false, sizeof(DartId)),
                           .roots = g_array_new(false, false, sizeof(DartId))};
    g_array_set_size(writer->entries, 1);
    put_number(writer->data, NO_DATA);
    add(writer, dart_class(writer, "", "Root", ""), 0, NULL, 0);
    put_number(writer->data, NULL_DATA);
    add(writer, core_class(writer, "Null", ""), 0, NULL, 0);
    add_with_number(writer, core_class(writer, "bool", ""), BOOLEAN, false, 0, NULL, 0);
    add_with_number(writer, core_class(writer, "bool", ""), BOOLEAN, true, 0, NULL, 0);
    dart_named(writer, dart_class(writer, "", "Sentinel", ""), "uninitialized", NULL, 0);
    return writer;
}

void dart_writer_free(DartWriter *writer)
{
    g_hash_table_unref(writer->class_numbers);
    g_hash_table_unref(writer->smis);
    g_byte_array_unref(writer->classes);
    g_byte_array_unref(writer->data);
    g_byte_array_unref(writer->external);
    g_array_unref(writer->entries);
    g_array_unref(writer->slots);
    g_array_unref(writer->roots);
    g_free(writer);
}

void dart_set_slot(DartWriter *writer, DartId object, size_t slot, DartId target)
{
    g_array_index(writer->slots, DartId, entry_of(writer, object - 1)->slots_end + slot) = target;
}

void dart_set_hash(DartWriter *writer, DartId object, uint32_t hash)
{
    entry_of(writer, object)->hash = hash;
}

void dart_add_external(DartWriter *writer, DartId object, uint64_t bytes)
{
    writer->external_bytes += bytes;
    if (object == DART_UNBOXED)
        return;
    put_number(writer->external, object);
    put_number(writer->external, bytes);
    put_text(writer->external, "finalize");
    writer->external_count++;
}

size_t dart_object_count(const DartWriter *writer)
{
    return writer->entries->len - 1;
}

DartId dart_smi(DartWriter *writer, int64_t value)
{
    void *key = GSIZE_TO_POINTER(value);
    DartId id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->smis, key));
    if (!id) {
        id = add_with_number(writer, core_class(writer, "_Smi", ""), INTEGER, (uint64_t)value, 0, NULL, 0);
        g_hash_table_insert(writer->smis, key, GUINT_TO_POINTER(id));
    }
    return id;
}

DartId dart_mint(DartWriter *writer, int64_t value)
{
    put_number(writer->data, INTEGER);
    for (bool more = true; more; value >>= 7) {
        more = value < -0x40 || value >= 0x40;
        g_byte_array_append(writer->data, &(uint8_t){(value & 0x7f) | more << 7}, 1);
    }
    return add(writer, core_class(writer, "_Mint", ""), 16, NULL, 0);
}

DartId dart_double(DartWriter *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = GUINT64_TO_LE(bits);
    put_number(writer->data, DOUBLE);
    g_byte_array_append(writer->data, (const uint8_t *)&bits, sizeof bits);
    return add(writer, core_class(writer, "_Double", ""), 16, NULL, 0);
}

static size_t start_string(DartWriter *writer, unsigned tag, size_t length)
{
    put_number(writer->data, tag);
    put_number(writer->data, length);
    put_number(writer->data, MIN(length, KEPT_UNITS));
    return MIN(length, KEPT_UNITS);
}

DartId dart_latin1(DartWriter *writer, const char *bytes)
{
    size_t kept = start_string(writer, LATIN1, strlen(bytes));
    g_byte_array_append(writer->data, (const uint8_t *)bytes, kept);
    return add(writer, core_class(writer, "_OneByteString", ""), 16 + strlen(bytes), NULL, 0);
}

DartId dart_utf16(DartWriter *writer, const uint16_t *units, size_t count)
{
    size_t kept = start_string(writer, UTF16, count);
    for (size_t i = 0; i < kept; i++)
        g_byte_array_append(writer->data, (const uint8_t[]){units[i] & 0xff, units[i] >> 8}, 2);
    return add(writer, core_class(writer, "_TwoByteString", ""), 16 + 2 * count, NULL, 0);
}

DartId dart_bytes(DartWriter *writer, size_t length)
{
    return add_with_number(writer, dart_class(writer, "dart:typed_data", "_Uint8List", ""), LENGTH, length,
                           24 + length, NULL, 0);
}

DartId dart_enum(DartWriter *writer, const char *class, int index, const char *name)
{
    DartId number = dart_smi(writer, index), text = dart_latin1(writer, name);
    return dart_new(writer, dart_class(writer, DART_FLUTTER, class, "index _name"), DART_IDS(number, text));
}

static DartId list_with_room(DartWriter *writer, const DartId *items, size_t count, size_t room)
{
    DartId head[] = {DART_NULL, dart_smi(writer, (int64_t)room)};
    g_array_append_vals(writer->slots, head, 2);
    g_array_append_vals(writer->slots, items, count);
    for (size_t spare = count; spare < room; spare++)
        g_array_append_val(writer->slots, head[0]);
    return add_with_number(writer, core_class(writer, "_List", "type_arguments_ length_"), LENGTH, room,
                           24 + 8 * room, NULL, 0);
}

DartId dart_fixed_list(DartWriter *writer, const DartId *items, size_t count)
{
    return list_with_room(writer, items, count, count);
}

DartId dart_growable_list(DartWriter *writer, const DartId *items, size_t count)
{
    DartId data = list_with_room(writer, items, count, count + count / 2 + 1);
    DartId length = dart_smi(writer, (int64_t)count);
    return add_with_number(writer, core_class(writer, "_GrowableList", "type_arguments_ length_ data_"),
                           LENGTH, count, 32, DART_IDS(DART_NULL, length, data));
}

static DartId linked_table(DartWriter *writer, const char *name, const DartId *items, size_t count,
                           size_t stride)
{
    DartId data = list_with_room(writer, items, count, count + 2 * stride),
           index = dart_bytes(writer, 4 * count);
    int64_t deleted = 0;
    for (size_t at = 0; at < count; at += stride) {
        deleted += items[at] == DART_UNSET;
        for (size_t i = 0; i < stride && items[at] == DART_UNSET; i++)
            dart_set_slot(writer, data, 2 + at + i, data);
    }
    DartId mask = dart_smi(writer, 0x3fffffff), used = dart_smi(writer, (int64_t)count);
    DartId gone = dart_smi(writer, deleted);
    unsigned class = dart_class(writer, "dart:_compact_hash", name,
                                "type_arguments_ hash_mask_ data_ used_data_ deleted_keys_ index_");
    return add_with_number(writer, class, LENGTH, count, 64,
                           DART_IDS(DART_NULL, mask, data, used, gone, index));
}

DartId dart_map(DartWriter *writer, const DartId *items, size_t count)
{
    return linked_table(writer, "_Map", items, count, 2);
}

DartId dart_set(DartWriter *writer, const DartId *items, size_t count)
{
    return linked_table(writer, "_Set", items, count, 1);
}

DartId dart_expando(DartWriter *writer, const DartId *items, size_t count)
{
    DartId data = list_with_room(writer, NULL, 0, count), used = dart_smi(writer, (int64_t)count / 2);
    for (size_t at = 0; at < count; at += 2)
        dart_set_slot(writer, data, 2 + at,
                      dart_new(writer, core_class(writer, "_WeakProperty", "key_ value_"), items + at, 2));
    return dart_new(writer, core_class(writer, "Expando", "type_arguments name _data _used"),
                    DART_IDS(DART_NULL, DART_NULL, data, used));
}

DartId dart_function(DartWriter *writer, const char *library, const char *class, const char *name,
                     DartId parent)
{
    DartId place = dart_named(writer, dart_class(writer, "", "Library", ""), library, NULL, 0);
    DartId owner = dart_named(writer, dart_class(writer, "", "Class", "library_"), class, DART_IDS(place));
    DartId data =
        parent == DART_NULL
            ? DART_NULL
            : dart_new(writer, dart_class(writer, "", "ClosureData", "parent_function_"), DART_IDS(parent));
    return dart_named(writer, dart_class(writer, "", "Function", "owner_ data_"), name,
                      DART_IDS(owner, data));
}

DartId dart_closure(DartWriter *writer, DartId function, DartId context)
{
    unsigned class =
        core_class(writer, "_Closure",
                   "instantiator_type_arguments_ function_type_arguments_ delayed_type_arguments_ "
                   "function_ context_ hash_");
    return dart_new(writer, class, DART_IDS(DART_NULL, DART_NULL, DART_NULL, function, context, DART_NULL));
}

DartId dart_context(DartWriter *writer, DartId parent, const DartId *variables, size_t count)
{
    g_array_append_val(writer->slots, parent);
    return dart_new(writer, dart_class(writer, "", "Context", "parent_"), variables, count);
}

void dart_add_root(DartWriter *writer, DartId object)
{
    g_array_append_val(writer->roots, object);
}

DartId dart_isolate(DartWriter *writer, const char *port, const char *statics, const DartId *slots,
                    size_t count)
{
    DartId isolate = dart_named(writer, dart_class(writer, "", "Isolate", statics), port, slots, count);
    dart_add_root(writer, isolate);
    return isolate;
}

static void put_object(const DartWriter *writer, DartId id, GByteArray *out)
{
    const Entry *entry = entry_of(writer, id), *before = entry - 1;
    const GArray *slots = id == DART_ROOT ? writer->roots : writer->slots;
    size_t end = id == DART_ROOT ? slots->len : entry->slots_end;
    put_number(out, entry->class);
    put_number(out, entry->size);
    g_byte_array_append(out, writer->data->data + before->data_end, entry->data_end - before->data_end);
    put_number(out, end - before->slots_end);
    for (size_t slot = before->slots_end; slot < end; slot++)
        put_number(out, g_array_index(slots, DartId, slot));
}

GByteArray *dart_writer_finish(DartWriter *writer, bool hashes)
{
    GByteArray *out = g_byte_array_append(g_byte_array_new(), (const uint8_t *)"dartheap", 8);
    put_number(out, 0);
    put_text(out, "main");
    put_number(out, writer->used);
    put_number(out, writer->used * 2);
    put_number(out, writer->external_bytes);
    put_number(out, g_hash_table_size(writer->class_numbers));
    g_byte_array_append(out, writer->classes->data, writer->classes->len);
    put_number(out, (uint64_t)writer->slots->len + writer->roots->len);
    put_number(out, dart_object_count(writer));
    for (DartId id = DART_ROOT; id < writer->entries->len; id++)
        put_object(writer, id, out);
    put_number(out, writer->external_count);
    g_byte_array_append(out, writer->external->data, writer->external->len);
    for (DartId id = DART_ROOT; hashes && id < writer->entries->len; id++)
        put_number(out, entry_of(writer, id)->hash);
    return out;
}
