/* A dump has no sizes but Android's for instances, and writes every reference as wide as an id. This works
 * out what the objects took in the VM. */
#include "formats/hprof/load.h"

enum { SAMPLE = 200000 };

static Value static_value(const Load *load, const char *class, const char *field)
{
    return java_field(&load->java, load->java.layouts[class_named(load, class)].object, field);
}

/* The greatest power of two that divides the addresses: 8 unless -XX:ObjectAlignmentInBytes says more. */
static unsigned find_alignment(const Java *java)
{
    uint64_t bits = 256;
    for (Object object = 0; object < java->count && bits % 16 == 0; object++)
        bits |= java_id(java, object);
    return MAX(8, 1U << __builtin_ctzll(bits));
}

/* From JDK 7 on, Unsafe keeps the figures in statics. An array's header is an object's and its length. */
static bool read_stated_sizes(const Load *load, const char *unsafe, Sizes *sizes)
{
    int64_t reference = as_integer(static_value(load, unsafe, "ARRAY_OBJECT_INDEX_SCALE"), 0);
    int64_t array_header = as_integer(static_value(load, unsafe, "ARRAY_BYTE_BASE_OFFSET"), 0);
    if ((reference != 4 && reference != 8) || array_header < 12 || array_header > 24)
        return false;
    sizes->reference = (unsigned)reference;
    sizes->array_header = (unsigned)array_header;
    sizes->header = MIN(sizes->array_header - 4, 16);
    sizes->alignment = find_alignment(&load->java);
    return true;
}

/* References must be compressed if an array of wide ones would reach into the object after it. */
static bool wide_arrays_overlap(const Java *java)
{
    for (Object object = 0; object + 1 < MIN(java->count, SAMPLE); object++) {
        Body body = java_body_at(java, java_offset(java, object), java->layouts);
        uint64_t room = java_id(java, object + 1) - java_id(java, object);
        if (body.tag == TAG_OBJECT_ARRAY && room >= 16 + body.length * UINT64_C(4) &&
            room < 24 + body.length * UINT64_C(8))
            return true;
    }
    return false;
}

static Sizes find_model(const Load *load)
{
    Sizes sizes = {.header = 8, .array_header = 12, .reference = 4, .alignment = 8};
    /* hprof-conv changes the version, but not the sizes. */
    sizes.android =
        g_str_equal(load->framing.version, "1.0.3") || class_named(load, "dalvik.system.VMRuntime");
    if (sizes.android || read_stated_sizes(load, "jdk.internal.misc.Unsafe", &sizes) ||
        read_stated_sizes(load, "sun.misc.Unsafe", &sizes) || load->framing.id_size == 4)
        return sizes;
    if (wide_arrays_overlap(&load->java))
        return (Sizes){.header = 12, .array_header = 16, .reference = 4, .alignment = 8};
    return (Sizes){.header = 16, .array_header = 24, .reference = 8, .alignment = 8};
}

void hprof_find_sizes(Load *load)
{
    Sizes *sizes = &load->sizes;
    *sizes = find_model(load);
    for (size_t i = 0; i < load->classes->len; i++) {
        LoadedClass *class = &g_array_index(load->classes, LoadedClass, i);
        uint64_t references = class->reference_count;
        uint64_t fields = load->java.layouts[i].field_bytes - references * load->framing.id_size;
        class->size =
            sizes->android && class->recorded_size
                ? class->recorded_size
                : (uint32_t)sizes_align(sizes, sizes->header + fields + references * sizes->reference);
    }
    sizes->class_object =
        g_array_index(load->classes, LoadedClass, class_named(load, "java.lang.Class")).size;
    load->java.dialect.big_endian =
        as_integer(static_value(load, "java.lang.StringUTF16", "HI_BYTE_SHIFT"), 0) != 0;
}
