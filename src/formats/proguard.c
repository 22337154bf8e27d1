/* A mapping can have millions of lines, nearly all of them methods. Reading checks every line but keeps only
 * the classes; a class's members are gathered when they are first asked for. */
#include "formats/proguard.h"

#include "base/mapping.h"
#include "formats/java_names.h"

struct Proguard {
    GPtrArray *files;    /* Mapping */
    GHashTable *classes; /* by the name in the dump */
    GStringChunk *names;
};

struct ProguardClass {
    Proguard *proguard;
    const char *name;
    Bytes rest;          /* of the file, after the class's line */
    GHashTable *members; /* from the name in the dump to a GArray of Member */
};

typedef struct {
    int64_t first, last; /* 0 if not given */
} Lines;

/* A dump tells only this much of the type of a member that is not a primitive field. */
#define ANY_REFERENCE "reference"
#define ANY_METHOD "method"

typedef struct {
    const char *name;
    const char *type; /* a primitive's name, or one of the two above */
    Lines in_dump, in_source;
} Member;

typedef enum { LINE_BAD, LINE_EMPTY, LINE_CLASS, LINE_FIELD, LINE_METHOD } LineKind;

/* "[1:4:]TYPE REAL[(ARGUMENTS)[:10:13]] -> OBFUSCATED", or "REAL -> OBFUSCATED:". */
typedef struct {
    LineKind kind;
    Bytes type, real, obfuscated;
    Lines in_dump, in_source;
} Line;

static Bytes trim(Bytes text)
{
    while (text.size && g_ascii_isspace(text.data[0]))
        text = bytes_slice(text, 1, SIZE_MAX);
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Takes what comes before the first of the characters, and skips that character. */
static Bytes take_until(Bytes *text, uint8_t one, uint8_t other)
{
    size_t length = 0;
    while (length < text->size && text->data[length] != one && text->data[length] != other)
        length++;
    Bytes before = {text->data, length};
    *text = bytes_slice(*text, length + 1, SIZE_MAX);
    return before;
}

static Bytes take_line(Bytes *text)
{
    Bytes line = take_until(text, '\n', '\r');
    if (text->size && line.data[line.size] == '\r' && text->data[0] == '\n')
        *text = bytes_slice(*text, 1, SIZE_MAX);
    return line;
}

/* Takes "12" and the colon after it; 0 if the text starts with no number. */
static int64_t take_number(Bytes *text)
{
    int64_t number = 0;
    size_t at = 0;
    for (; g_ascii_isdigit(bytes_u8(*text, at)); at++)
        number = MIN(number * 10 + (text->data[at] - '0'), INT32_MAX);
    *text = bytes_slice(*text, at + (bytes_u8(*text, at) == ':'), SIZE_MAX);
    return number;
}

static Lines take_lines(Bytes *text)
{
    Lines lines = {take_number(text)};
    lines.last = take_number(text);
    return lines;
}

static bool is_word(Bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] <= ' ' || text.data[i] == ':')
            return false;
    return text.size > 0;
}

static Line parse_line(Bytes text)
{
    text = trim(text);
    if (text.size == 0 || text.data[0] == '#')
        return (Line){LINE_EMPTY};
    const uint8_t *arrow = memmem(text.data, text.size, "->", 2);
    if (!arrow)
        return (Line){LINE_BAD};
    Bytes left = trim((Bytes){text.data, (size_t)(arrow - text.data)});
    Line line = {.obfuscated = trim(bytes_slice(text, (size_t)(arrow - text.data) + 2, SIZE_MAX))};
    if (text.data[text.size - 1] == ':') {
        line.kind = LINE_CLASS;
        line.obfuscated.size--;
        line.real = left;
    } else {
        line.kind = memchr(left.data, '(', left.size) ? LINE_METHOD : LINE_FIELD;
        line.in_dump = take_lines(&left);
        line.type = take_until(&left, ' ', '\t');
        line.real = trim(take_until(&left, '(', '('));
        take_until(&left, ':', ':');
        line.in_source = take_lines(&left);
    }
    return is_word(line.real) && is_word(line.obfuscated) ? line : (Line){LINE_BAD};
}

static char *keep(Proguard *proguard, Bytes text)
{
    return g_string_chunk_insert_len(proguard->names, (const char *)text.data, (gssize)text.size);
}

static void add_class(Proguard *proguard, const Line *line, Bytes rest)
{
    char *obfuscated = keep(proguard, line->obfuscated);
    ProguardClass class = {proguard, keep(proguard, line->real), rest};
    if (!g_hash_table_contains(proguard->classes, obfuscated))
        g_hash_table_insert(proguard->classes, obfuscated, g_memdup2(&class, sizeof class));
}

static bool read_classes(Proguard *proguard, const char *path, Bytes text, GError **error)
{
    if (bytes_match(text, 0, "\xef\xbb\xbf"))
        text = bytes_slice(text, 3, SIZE_MAX);
    bool in_class = false;
    for (size_t number = 1; text.size; number++) {
        Bytes written = take_line(&text);
        Line line = parse_line(written);
        if (line.kind == LINE_EMPTY)
            continue;
        if (!g_utf8_validate_len((const char *)written.data, written.size, NULL))
            return failure(error, "mapping %s:%zu: is not UTF-8 text", path, number);
        if (line.kind == LINE_BAD)
            return failure(error, "mapping %s:%zu: expected \"CLASS -> NAME:\" or \"TYPE MEMBER -> NAME\"",
                           path, number);
        if (line.kind == LINE_CLASS)
            add_class(proguard, &line, text);
        else if (!in_class)
            return failure(error, "mapping %s:%zu: a member comes before any class", path, number);
        in_class = true;
    }
    return in_class || failure(error, "mapping %s: names no class", path);
}

static void free_class(void *item)
{
    g_clear_pointer(&((ProguardClass *)item)->members, g_hash_table_unref);
    g_free(item);
}

Proguard *proguard_read(const char *const *paths, GError **error)
{
    g_autoptr(Proguard) proguard = g_new(Proguard, 1);
    *proguard = (Proguard){g_ptr_array_new_with_free_func((GDestroyNotify)mapping_free),
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_class),
                           g_string_chunk_new(1 << 16)};
    for (; *paths; paths++) {
        Mapping *file = mapping_open(*paths, error);
        if (!file) {
            g_prefix_error(error, "mapping %s: ", *paths);
            return NULL;
        }
        g_ptr_array_add(proguard->files, file);
        if (!read_classes(proguard, *paths, file->bytes, error))
            return NULL;
    }
    return g_steal_pointer(&proguard);
}

void proguard_free(Proguard *proguard)
{
    g_hash_table_unref(proguard->classes);
    g_string_chunk_free(proguard->names);
    g_ptr_array_unref(proguard->files);
    g_free(proguard);
}

char *proguard_class(Proguard *proguard, const char *name, ProguardClass **members)
{
    *members = proguard ? g_hash_table_lookup(proguard->classes, name) : NULL;
    if (!proguard || *members)
        return g_strdup(*members ? (*members)->name : name);
    const char *lambda = strstr(name, "$$Lambda"), *suffix = lambda ? lambda : name + strcspn(name, "[");
    g_autofree char *stem = g_strndup(name, (size_t)(suffix - name));
    const ProguardClass *class = g_hash_table_lookup(proguard->classes, stem);
    return g_strconcat(class ? class->name : stem, suffix, NULL);
}

static const char *type_of_member(const Line *line)
{
    if (line->kind == LINE_METHOD)
        return ANY_METHOD;
    for (size_t i = 0; i < JAVA_PRIMITIVES; i++)
        if (bytes_are(line->type, java_primitives[i]))
            return java_primitives[i];
    return ANY_REFERENCE;
}

static void add_member(ProguardClass *class, const Line *line)
{
    /* R8 qualifies a member that it moved here from another class. */
    const char *name = keep(class->proguard, line->real), *dot = strrchr(name, '.');
    Member member = {dot && dot[1] ? dot + 1 : name, type_of_member(line), line->in_dump, line->in_source};
    char *obfuscated = keep(class->proguard, line->obfuscated);
    GArray *namesakes = g_hash_table_lookup(class->members, obfuscated);
    if (!namesakes) {
        namesakes = g_array_new(false, false, sizeof(Member));
        g_hash_table_insert(class->members, obfuscated, namesakes);
    }
    g_array_append_val(namesakes, member);
}

static const GArray *members_named(ProguardClass *class, const char *name)
{
    if (class && !class->members) {
        class->members = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
        for (Bytes text = class->rest; text.size;) {
            Line line = parse_line(take_line(&text));
            if (line.kind == LINE_CLASS)
                break;
            if (line.kind == LINE_FIELD || line.kind == LINE_METHOD)
                add_member(class, &line);
        }
    }
    return class ? g_hash_table_lookup(class->members, name) : NULL;
}

/* The real name of the members of this type, or `name` itself if they have none or several. */
static const char *sole_name(const GArray *namesakes, const char *type, const char *name)
{
    const char *found = NULL;
    for (size_t i = 0; namesakes && i < namesakes->len; i++) {
        const Member *member = &g_array_index(namesakes, Member, i);
        if (!g_str_equal(member->type, type))
            continue;
        if (found && !g_str_equal(found, member->name))
            return name;
        found = member->name;
    }
    return found ? found : name;
}

const char *proguard_field(ProguardClass *class, const char *name, const char *primitive)
{
    return sole_name(members_named(class, name), primitive ? primitive : ANY_REFERENCE, name);
}

const char *proguard_method(ProguardClass *class, const char *name, int64_t *line)
{
    const GArray *namesakes = members_named(class, name);
    /* Inlined methods share a range with the one that they are in, which comes last. */
    for (size_t i = namesakes && *line > 0 ? namesakes->len : 0; i-- > 0;) {
        const Member *method = &g_array_index(namesakes, Member, i);
        Lines source = method->in_source;
        if (*line < method->in_dump.first || *line > method->in_dump.last)
            continue;
        if (source.first)
            *line = MIN(source.first + *line - method->in_dump.first, MAX(source.last, source.first));
        return method->name;
    }
    return sole_name(namesakes, ANY_METHOD, name);
}
