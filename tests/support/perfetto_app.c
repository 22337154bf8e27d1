/* The heap of a made-up app. Ids ascend with the order of the file, so a post's parts can be named before
 * they are written. */
#include "support/perfetto_writer.h"

enum { PID = 4200, SEQUENCE = 7, PACKET_BYTES = 400000, FIRST_ID = 0x2580000, ID_STEP = 3 };
enum { POSTS_IN_PAGE = 64, POSTS_FOR_BITMAP = 16, OBJECTS_FOR_MODEL = 400, MOST_MODELS = 8000 };

typedef enum {
    OBJECT = 1,
    STRING,
    OBJECT_ARRAY,
    BYTE_ARRAY,
    ARRAY_LIST,
    HASH_MAP,
    NODE,
    NODE_ARRAY,
    ARRAY_MAP,
    REFERENCE,
    WEAK_REFERENCE,
    CLEANER,
    THUNK,
    REGISTRY,
    BITMAP,
    ACTIVITY_THREAD,
    SERVICE,
    SYNC_SERVICE,
    POST,
    PAGE,
    FEED_CLASS,
    FIRST_MODEL
} Type;

static const struct {
    const char *name;
    unsigned size, kind;
    Type super;
    const char *fields;
} types[FIRST_MODEL + 1] = {
    [OBJECT] = {"java.lang.Object", 8, PB_NORMAL},
    [STRING] = {"java.lang.String", 0, PB_STRING, OBJECT},
    [OBJECT_ARRAY] = {"java.lang.Object[]", 0, PB_ARRAY, OBJECT},
    [BYTE_ARRAY] = {"byte[]", 0, PB_ARRAY, OBJECT},
    [ARRAY_LIST] = {"java.util.ArrayList", 20, PB_NORMAL, OBJECT, "elementData"},
    [HASH_MAP] = {"java.util.HashMap", 40, PB_NORMAL, OBJECT, "entrySet table"},
    [NODE] = {"java.util.HashMap$Node", 24, PB_NORMAL, OBJECT, "key next value"},
    [NODE_ARRAY] = {"java.util.HashMap$Node[]", 0, PB_ARRAY, OBJECT},
    [ARRAY_MAP] = {"android.util.ArrayMap", 25, PB_NORMAL, OBJECT, "mArray"},
    [REFERENCE] = {"java.lang.ref.Reference", 24, PB_NORMAL, OBJECT, "queue referent"},
    [WEAK_REFERENCE] = {"java.lang.ref.WeakReference", 24, PB_WEAK, REFERENCE},
    [CLEANER] = {"sun.misc.Cleaner", 36, PB_PHANTOM, REFERENCE, "next thunk"},
    [THUNK] = {"libcore.util.NativeAllocationRegistry$CleanerThunk", 24, PB_NORMAL, OBJECT, "this$0"},
    [REGISTRY] = {"libcore.util.NativeAllocationRegistry", 32, PB_NORMAL, OBJECT},
    [BITMAP] = {"android.graphics.Bitmap", 46, PB_NORMAL, OBJECT},
    [ACTIVITY_THREAD] = {"android.app.ActivityThread", 200, PB_NORMAL, OBJECT, "mServices"},
    [SERVICE] = {"android.app.Service", 40, PB_NORMAL, OBJECT},
    [SYNC_SERVICE] = {"com.example.feed.SyncService", 48, PB_NORMAL, SERVICE, "buffer"},
    [POST] = {"com.example.feed.Post", 40, PB_NORMAL, OBJECT, "model picture replyTo tags title"},
    [PAGE] = {"com.example.feed.Page", 24, PB_NORMAL, OBJECT, "byTitle posts"},
    [FEED_CLASS] = {"java.lang.Class<com.example.feed.Feed>", 0, PB_CLASS, 0, "pages lastSync cleaners"},
    [FIRST_MODEL] = {NULL, 32, PB_NORMAL, OBJECT, "owner parent style"},
};

enum { FIELDS_IN_TYPE = 5 };

typedef struct {
    Proto *trace, *packet;
    uint64_t time, index, next_id, written_id;
    GRand *random;
    GArray *posts, *pages;
    uint64_t models, shared_strings, last_cleaner;
} App;

static void flush(App *app, bool continued)
{
    pb_append(app->trace, PB_GRAPH(SEQUENCE, app->time, PID, app->index++, continued, app->packet));
    app->packet = continued ? PB_NOTHING : NULL;
}

static void emit(App *app, Proto *field)
{
    pb_append(app->packet, field);
    if (app->packet->len > PACKET_BYTES)
        flush(app, true);
}

static uint64_t add_with(App *app, uint64_t type, const uint64_t *targets, size_t count, Proto *rest)
{
    uint64_t id = app->next_id, base = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        base = targets[i] ? MIN(base, targets[i] - 1) : base;
    Proto *object = pb_join(pb_number(7, id - app->written_id), pb_number(2, type), rest, NULL);
    g_autofree uint64_t *offsets = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        offsets[i] = targets[i] ? targets[i] - base : 0;
    if (count)
        pb_append(object,
                  pb_join(pb_number(6, base == UINT64_MAX ? 0 : base), pb_packed(5, offsets, count), NULL));
    emit(app, pb_nest(2, object));
    app->written_id = id;
    app->next_id += ID_STEP;
    return id;
}

#define ADD(app, type, ...)                              \
    add_with(app, type, (const uint64_t[]){__VA_ARGS__}, \
             sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), PB_NOTHING)

static uint64_t add_leaf(App *app, Type type, uint64_t size)
{
    return add_with(app, type, NULL, 0, pb_number(3, size));
}

static uint64_t add_array(App *app, Type type, const uint64_t *elements, size_t count)
{
    return add_with(app, type, elements, count, pb_number(3, 12 + 4 * count));
}

static uint64_t add_list(App *app, const uint64_t *elements, size_t count)
{
    uint64_t array = add_array(app, OBJECT_ARRAY, elements, count);
    return ADD(app, ARRAY_LIST, array);
}

static uint64_t below(App *app, uint64_t end)
{
    return (uint64_t)g_rand_int_range(app->random, 0, (gint32)end);
}

static uint64_t shared_string(App *app)
{
    return FIRST_ID + ID_STEP * below(app, app->shared_strings);
}

static uint64_t earlier_post(App *app)
{
    return app->posts->len ? g_array_index(app->posts, uint64_t, below(app, app->posts->len)) : 0;
}

static uint64_t add_bitmap(App *app)
{
    uint64_t bitmap = add_with(app, BITMAP, NULL, 0, pb_join(pb_number(13, 64), pb_number(14, 32), NULL));
    uint64_t registry = add_with(app, REGISTRY, NULL, 0, pb_number(8, 64 * 32 * 4 | 1));
    uint64_t thunk = ADD(app, THUNK, registry);
    app->last_cleaner = ADD(app, CLEANER, app->last_cleaner, thunk, 0, bitmap);
    return bitmap;
}

static uint64_t add_post(App *app, uint64_t title)
{
    uint64_t tags[4] = {0}, reply_to = below(app, 3) ? 0 : earlier_post(app);
    for (size_t i = below(app, G_N_ELEMENTS(tags)); i < G_N_ELEMENTS(tags); i++)
        tags[G_N_ELEMENTS(tags) - 1 - i] = shared_string(app);
    uint64_t list = add_list(app, tags, G_N_ELEMENTS(tags));
    uint64_t picture = app->posts->len % POSTS_FOR_BITMAP ? 0 : add_bitmap(app);
    uint64_t parent = ADD(app, WEAK_REFERENCE, 0, earlier_post(app));
    uint64_t model = FIRST_MODEL + below(app, app->models), post = app->next_id + ID_STEP;
    model = ADD(app, model, post, parent, shared_string(app));
    ADD(app, POST, model, picture, reply_to, list, title);
    g_array_append_val(app->posts, post);
    if (below(app, 4) == 0)
        add_leaf(app, BYTE_ARRAY, 16 + below(app, 500)); /* garbage */
    return post;
}

static void add_page(App *app, size_t count)
{
    uint64_t posts[POSTS_IN_PAGE], buckets[2 * POSTS_IN_PAGE] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t title = add_leaf(app, STRING, 24 + below(app, 80)),
                 *bucket = &buckets[below(app, 2 * count)];
        posts[i] = add_post(app, title);
        *bucket = ADD(app, NODE, title, *bucket, posts[i]);
    }
    uint64_t table = add_array(app, NODE_ARRAY, buckets, 2 * count);
    uint64_t map = ADD(app, HASH_MAP, 0, table), list = add_list(app, posts, count);
    uint64_t page = ADD(app, PAGE, map, list);
    g_array_append_val(app->pages, page);
}

static void add_roots(App *app)
{
    uint64_t pages = add_list(app, (const uint64_t *)(void *)app->pages->data, app->pages->len);
    uint64_t buffer = add_leaf(app, BYTE_ARRAY, 1 << 20);
    uint64_t leaked = ADD(app, SYNC_SERVICE, buffer), running = ADD(app, SYNC_SERVICE, 0);
    uint64_t pairs = add_array(app, OBJECT_ARRAY, (const uint64_t[]){FIRST_ID, running, 0, 0}, 4);
    uint64_t services = ADD(app, ARRAY_MAP, pairs), thread = ADD(app, ACTIVITY_THREAD, services);
    uint64_t field = FEED_CLASS * FIELDS_IN_TYPE;
    uint64_t feed = add_with(app, FEED_CLASS, (const uint64_t[]){pages, leaked, app->last_cleaner}, 3,
                             pb_join(pb_number(3, 160), PB_LIST(4, field, field + 1, field + 2), NULL));
    emit(app, pb_join(PB_ROOTS(PB_STICKY_CLASS, feed), PB_ROOTS(PB_JAVA_FRAME, thread), NULL));
}

static void add_type(App *app, uint64_t id)
{
    Type like = MIN(id, FIRST_MODEL);
    g_autofree char *name =
        id < FIRST_MODEL ? g_strdup(types[id].name)
                         : g_strdup_printf("com.example.feed.model.Model%u", (unsigned)(id - FIRST_MODEL));
    g_auto(GStrv) fields = g_strsplit(types[like].fields ? types[like].fields : "", " ", 0);
    uint64_t ids[FIELDS_IN_TYPE], count = 0;
    for (; fields[count]; count++) {
        g_autofree char *text = g_strdup_printf(
            "java.lang.Object %s.%s", id == FEED_CLASS ? "com.example.feed.Feed" : name, fields[count]);
        ids[count] = id * FIELDS_IN_TYPE + count;
        emit(app, PB_FIELD_NAME(ids[count], text));
    }
    emit(app, PB_TYPE(id, name, pb_number(2, g_str_has_prefix(name, "com.") ? 1 : 2),
                      pb_number(4, types[like].size), PB_SUPER(types[like].super), pb_packed(6, ids, count),
                      PB_KIND(types[like].kind)));
}

void perfetto_write_app(Proto *trace, uint64_t objects, uint64_t time)
{
    enum { OBJECTS_FOR_POST = 8, HEAP_APP = 1, HEAP_ZYGOTE = 2 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) posts = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(uint64_t));
    App app = {trace,
               PB_NOTHING,
               time,
               .next_id = FIRST_ID,
               .random = random,
               .posts = posts,
               .pages = pages,
               .models = MIN(objects / OBJECTS_FOR_MODEL + 1, MOST_MODELS),
               .shared_strings = objects / 20 + 1};
    pb_append(trace, pb_process(PID, "com.example.feed", 10123));
    for (uint64_t i = 0; i <= app.shared_strings; i++) {
        Proto *heap = i == 0                    ? pb_number(9, HEAP_ZYGOTE)
                      : i == app.shared_strings ? pb_number(9, HEAP_APP)
                                                : PB_NOTHING;
        add_with(&app, STRING, NULL, 0, pb_join(pb_number(3, 24 + below(&app, 40)), heap, NULL));
    }
    for (uint64_t count; (count = (app.next_id - FIRST_ID) / ID_STEP) < objects;)
        add_page(&app, MIN((objects - count) / OBJECTS_FOR_POST + 1, POSTS_IN_PAGE));
    add_roots(&app);
    for (uint64_t id = OBJECT; id < FIRST_MODEL + app.models; id++)
        add_type(&app, id);
    emit(&app, pb_string(8, 1, "/data/app/~~x==/com.example.feed-y==/base.apk"));
    emit(&app, pb_string(8, 2, "/system/framework/framework.jar"));
    flush(&app, false);
}
