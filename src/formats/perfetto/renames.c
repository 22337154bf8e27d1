#include "formats/perfetto/renames.h"

#include "formats/proguard.h"

enum { MAPPING_PACKAGE = 1, MAPPING_CLASSES = 3, CLASS_FIELDS = 3, CLASS_METHODS = 4 };
enum { OLD_NAME = 1, NEW_NAME = 2, FIRST_LINE = 3, LAST_LINE = 4 };

/* A class's name is copied for each of its members, so a longer one would let a small file fill the memory.
 */
enum { LONGEST_NAME = 512 };
/* Methods of one name are searched in turn. */
enum { MOST_OVERLOADS = 4096, MOST_ALTERNATIVES = 4 };

#define CLASS_OBJECT_PREFIX "java.lang.Class<"

typedef struct {
    const char *name;
    uint64_t first_line, last_line;
} Method;

/* Each entry is there twice, under "PACKAGE NAME" and under " NAME". */
struct Renames {
    Proguard *files;
    GStringChunk *texts;
    GHashTable *classes, *fields;
    GHashTable *methods; /* to arrays of Method */
};

static char *make_key(const char *package, const char *name)
{
    return g_strconcat(package ? package : "", " ", name, NULL);
}

static void *look_up(GHashTable *table, const char *package, const char *name)
{
    if (g_hash_table_size(table) == 0)
        return NULL;
    g_autofree char *key = make_key(package, name);
    return g_hash_table_lookup(table, key);
}

static char *read_name(Bytes message, unsigned field)
{
    return proto_copy_text(bytes_slice(proto_bytes(message, field), 0, LONGEST_NAME));
}

static void add_name(Renames *renames, GHashTable *table, const char *package, const char *old,
                     const char *name)
{
    if (!*name)
        return;
    char *kept = g_string_chunk_insert(renames->texts, name);
    g_hash_table_insert(table, make_key(package, old), kept);
    g_hash_table_insert(table, make_key(NULL, old), kept);
}

static void add_method(Renames *renames, const char *package, const char *old, Method method)
{
    GArray *methods = look_up(renames->methods, package, old);
    if (!methods) {
        methods = g_array_new(false, false, sizeof(Method));
        g_hash_table_insert(renames->methods, make_key(package, old), methods);
        g_hash_table_insert(renames->methods, make_key(NULL, old), g_array_ref(methods));
    }
    if (methods->len < MOST_OVERLOADS)
        g_array_append_val(methods, method);
}

static char *member_key(const char *class, Bytes member)
{
    g_autofree char *name = read_name(member, OLD_NAME);
    return g_strconcat(class, ".", name, NULL);
}

static void read_class(Renames *renames, const char *package, Bytes class)
{
    g_autofree char *old_class = read_name(class, OLD_NAME), *new_class = read_name(class, NEW_NAME);
    add_name(renames, renames->classes, package, old_class, new_class);
    Bytes member;
    for (ProtoList list = proto_list(class, CLASS_FIELDS); proto_next_bytes(&list, &member);) {
        g_autofree char *old = member_key(old_class, member), *name = read_name(member, NEW_NAME);
        add_name(renames, renames->fields, package, old, strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
    }
    for (ProtoList list = proto_list(class, CLASS_METHODS); proto_next_bytes(&list, &member);) {
        g_autofree char *old = member_key(old_class, member), *name = read_name(member, NEW_NAME);
        g_autofree char *qualified =
            strchr(name, '.') ? g_strdup(name) : g_strconcat(new_class, ".", name, NULL);
        add_method(renames, package, old,
                   (Method){g_string_chunk_insert_const(renames->texts, qualified),
                            proto_number(member, FIRST_LINE), proto_number(member, LAST_LINE)});
    }
}

Renames *renames_read(const Trace *trace, const char *const *mappings, GError **error)
{
    Proguard *files = NULL;
    if (mappings && *mappings && !(files = proguard_read(mappings, error)))
        return NULL;
    Renames *renames = g_new(Renames, 1);
    *renames = (Renames){
        files, g_string_chunk_new(1 << 16), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    Bytes mapping, class;
    for (size_t at = 0; trace_next(trace, PACKET_RENAMES, &at, &mapping);) {
        g_autofree char *package = read_name(mapping, MAPPING_PACKAGE);
        for (ProtoList list = proto_list(mapping, MAPPING_CLASSES); proto_next_bytes(&list, &class);)
            read_class(renames, package, class);
    }
    return renames;
}

void renames_free(Renames *renames)
{
    g_hash_table_unref(renames->classes);
    g_hash_table_unref(renames->fields);
    g_hash_table_unref(renames->methods);
    g_string_chunk_free(renames->texts);
    if (renames->files)
        proguard_free(renames->files);
    g_free(renames);
}

TypeName type_name_parse(const char *name)
{
    TypeName type = {.length = strlen(name)};
    if (g_str_has_prefix(name, CLASS_OBJECT_PREFIX) && g_str_has_suffix(name, ">")) {
        type.class_object = true;
        type.start = strlen(CLASS_OBJECT_PREFIX);
        type.length -= type.start + 1;
    }
    for (; type.length >= 2 && strncmp(name + type.start + type.length - 2, "[]", 2) == 0; type.length -= 2)
        type.array = true;
    return type;
}

char *renames_type(const Renames *renames, const char *package, const char *name)
{
    TypeName type = type_name_parse(name);
    g_autofree char *old = g_strndup(name + type.start, type.length);
    const char *class = look_up(renames->classes, package, old);
    ProguardClass *members;
    g_autofree char *by_file = class ? NULL : proguard_class(renames->files, old, &members);
    return g_strdup_printf("%.*s%s%s", (int)type.start, name, class ? class : by_file,
                           name + type.start + type.length);
}

/* Looks up the class of `class.member` in the files. Returns its new name, or NULL if they lack it. */
static char *class_in_files(const Renames *renames, const char *name, ProguardClass **members)
{
    const char *dot = renames->files ? strrchr(name, '.') : NULL;
    g_autofree char *old = dot ? g_strndup(name, (size_t)(dot - name)) : NULL;
    g_autofree char *class = old ? proguard_class(renames->files, old, members) : NULL;
    return class && *members ? g_steal_pointer(&class) : NULL;
}

/* The dump does not say which app a field is from, so its process's own mapping is only preferred. */
const char *renames_field(const Renames *renames, const char *package, const char *name)
{
    const char *field = look_up(renames->fields, package, name);
    if (!field)
        field = look_up(renames->fields, NULL, name);
    if (field)
        return field;
    ProguardClass *members;
    g_autofree char *class = class_in_files(renames, name, &members);
    return class ? proguard_field(members, strrchr(name, '.') + 1, NULL) : NULL;
}

/* Equal names are one pointer. */
static char *list_alternatives(const GArray *candidates)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < candidates->len && names->len <= MOST_ALTERNATIVES; i++) {
        const char *name = g_array_index(candidates, Method, i).name;
        if (!g_ptr_array_find(names, name, NULL))
            g_ptr_array_add(names, names->len < MOST_ALTERNATIVES ? (char *)name : "...");
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" | ", (char **)names->pdata);
}

static bool add_method_in_files(const Renames *renames, const char *name, uint64_t line, GPtrArray *methods)
{
    ProguardClass *members;
    g_autofree char *class = class_in_files(renames, name, &members);
    if (!class)
        return false;
    int64_t source_line = (uint32_t)line;
    const char *method = proguard_method(members, strrchr(name, '.') + 1, &source_line);
    g_ptr_array_add(methods, g_strconcat(class, ".", method, NULL));
    return true;
}

/* Methods whose lines overlap were inlined into each other, and are listed from the innermost. */
bool renames_method(const Renames *renames, const char *package, const char *name, uint64_t line,
                    GPtrArray *methods)
{
    const GArray *candidates = look_up(renames->methods, package, name);
    if (!candidates)
        return add_method_in_files(renames, name, line, methods);
    size_t found = 0;
    for (size_t i = line ? candidates->len : 0; i-- > 0 && found < MOST_INLINED;) {
        const Method *method = &g_array_index(candidates, Method, i);
        if (method->first_line <= line && line <= method->last_line) {
            g_ptr_array_add(methods, g_strdup(method->name));
            found++;
        }
    }
    if (found == 0)
        g_ptr_array_add(methods, list_alternatives(candidates));
    return true;
}
