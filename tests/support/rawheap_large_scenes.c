/* Scenes of any size, for the benchmark: a feed app, and the shapes that hurt. */
#include "support/rawheap_scenes.h"

enum { PAGE = 256, RECENT_USERS = 1 << 16, LEAKS_IN_CLASS = 100, MANY_LEAKS = 200000, FEW_LEAKS = 20 };

/* A component that should be gone, if `deleted`. */
static Word add_page(ArkUi *ui, const JsClass *class, bool deleted)
{
    Word draft = js_string(ui->js, 400);
    return arkui_component(ui, class, JS_UNDEFINED, deleted, PROPERTIES({"draft", draft}));
}

/* Holds the components in one of three ways, chosen by `way`. */
static void hold(ArkUi *ui, JsFile file, const Word *components, size_t count, size_t way)
{
    Js *js = ui->js;
    if (way % 3 == 0) {
        JsCode code = js_code(js, file, "onChange", 40);
        for (size_t i = 0; i < count; i++)
            arkui_listen(ui, code, components[i]);
        return;
    }
    Word container = way % 3 == 1 ? js_array(js, components, count) : js_set_of(js, components, count);
    JsClass registry = js_class(js, file, "Registry", 3, NULL, PROPERTIES({"seen", container}));
    js_exports(js, file, PROPERTIES({"Registry", registry.constructor}));
}

static void add_leaks(ArkUi *ui, size_t count, size_t in_class, bool deleted)
{
    for (size_t number = 0; number * in_class < count; number++) {
        g_autofree char *path = g_strdup_printf("pages/Topic%zu", number);
        JsFile file = js_module(ui->js, path, 0);
        JsClass class = arkui_struct(ui, file, path + strlen("pages/"), 12);
        Word pages[LEAKS_IN_CLASS];
        size_t length = MIN(in_class, count - number * in_class);
        for (size_t i = 0; i < length; i++)
            pages[i] = add_page(ui, &class, deleted);
        hold(ui, file, pages, length, number);
    }
}

typedef struct {
    ArkUi *ui;
    GRand *random;
    JsClass user, post, comment, card;
    JsCode on_click;
    Word users[RECENT_USERS], newest, timeline;
    size_t user_count, post_count;
} Feed;

static uint32_t pick(Feed *feed, size_t choices)
{
    return g_rand_int(feed->random) % choices;
}

static Word some_user(Feed *feed)
{
    Js *js = feed->ui->js;
    if (feed->user_count && pick(feed, 16))
        return feed->users[pick(feed, MIN(feed->user_count, RECENT_USERS))];
    Word name = js_string(js, 5 + pick(feed, 12)), id = js_integer((int64_t)feed->user_count);
    return feed->users[feed->user_count++ % RECENT_USERS] =
               js_object(js, &feed->user, PROPERTIES({"id", id}, {"name", name}, {"verified", JS_FALSE}));
}

static Word add_comment(Feed *feed)
{
    Js *js = feed->ui->js;
    Word author = some_user(feed), text = js_string(js, 10 + pick(feed, 90));
    return js_object(js, &feed->comment,
                     PROPERTIES({"author", author}, {"text", text}, {"likes", js_integer(pick(feed, 50))},
                                {"postedAt", js_double(1.7e12)}, {"edited", JS_FALSE}, {"replyTo", JS_NULL},
                                {"hidden", JS_FALSE}));
}

/* Posts are linked from the newest back, in runs of a page, so paths are long but not endless. */
static Word add_post(Feed *feed)
{
    Js *js = feed->ui->js;
    Word comments[4], author = some_user(feed), text = js_string(js, 40 + pick(feed, 400));
    size_t count = pick(feed, G_N_ELEMENTS(comments));
    for (size_t i = 0; i < count; i++)
        comments[i] = add_comment(feed);
    Word list = js_array(js, comments, count);
    Word layout = js_object(js, NULL,
                            PROPERTIES({"x", js_integer(0)}, {"y", js_integer(pick(feed, 9000))},
                                       {"width", js_integer(360)}, {"height", js_double(88.5)}));
    Word image = pick(feed, 64) ? JS_NULL : js_array_buffer(js, 20000 + pick(feed, 80000));
    Word older = feed->post_count++ % PAGE ? feed->newest : JS_NULL;
    return feed->newest = js_object(
               js, &feed->post,
               PROPERTIES({"id", js_integer((int64_t)feed->post_count)}, {"author", author}, {"text", text},
                          {"comments", list}, {"layout", layout}, {"image", image}, {"older", older},
                          {"likes", js_integer(pick(feed, 999))}, {"postedAt", js_double(1.7e12)},
                          {"pinned", JS_FALSE}, {"shares", js_integer(0)}, {"seen", JS_TRUE}));
}

static Word add_card(Feed *feed, Word post)
{
    Js *js = feed->ui->js;
    Word state = arkui_state(feed->ui, js_proxy(js, post));
    Word updates = js_map(js, WORDS(js_integer(1), JS_TRUE, js_integer(2), JS_TRUE, js_integer(3), JS_FALSE,
                                    js_integer(4), JS_TRUE, js_integer(5), JS_TRUE, js_integer(6), JS_FALSE));
    Word card =
        arkui_component(feed->ui, &feed->card, feed->timeline, false,
                        PROPERTIES({"__post", state}, {"dirtyElements_", updates}, {"onClick", JS_UNDEFINED},
                                   {"isActive_", JS_TRUE}, {"isInitialRenderDone", JS_TRUE},
                                   {"hasBeenRecycled_", JS_FALSE}, {"extraInfo_", JS_UNDEFINED}));
    js_set(js, card, "onClick", js_closure(js, feed->on_click, js_scope(js, js->global_scope, &card, 1)));
    return card;
}

/* Fills the heap up to `count` objects. */
static void add_feed(ArkUi *ui, size_t count)
{
    Js *js = ui->js;
    JsFile model = js_module(js, "data/Store", 0), view = js_module(js, "view/Cards", 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Feed *feed = g_new0(Feed, 1);
    feed->ui = ui;
    feed->random = random;
    feed->user = js_class(js, model, "User", 3, NULL, NO_PROPERTIES);
    feed->post = js_class(js, model, "Post", 14, NULL, NO_PROPERTIES);
    feed->comment = js_class(js, model, "Comment", 35, NULL, NO_PROPERTIES);
    feed->card = arkui_struct(ui, view, "PostCard", 8);
    feed->on_click = js_code(js, view, "onClick", 29);
    JsClass timeline = arkui_struct(ui, view, "Timeline", 51);
    feed->timeline = arkui_mounted(ui, &timeline, JS_UNDEFINED, PROPERTIES({"sections", JS_UNDEFINED}));

    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(Word));
    g_autoptr(GArray) sections = g_array_new(false, false, sizeof(Word));
    while (rawheap_count(js->writer) < count) {
        Word posts[PAGE], cards[PAGE];
        size_t length = 0, shown = 0;
        for (; length < PAGE && rawheap_count(js->writer) < count; length++) {
            posts[length] = add_post(feed);
            if (length % 3 == 0)
                cards[shown++] = add_card(feed, posts[length]);
        }
        g_array_append_vals(pages, WORDS(js_integer(sections->len), js_array(js, posts, length)));
        g_array_append_vals(sections, WORDS(js_array(js, cards, shown)));
    }
    js_set(js, feed->timeline, "sections", js_array(js, (Word *)(void *)sections->data, sections->len));
    js_exports(js, model, PROPERTIES({"pages", js_map(js, (Word *)(void *)pages->data, pages->len)}));
}

static void build_app(ArkUi *ui, size_t count)
{
    add_leaks(ui, FEW_LEAKS, 4, true);
    add_feed(ui, count);
}

static void build_many_leaks(ArkUi *ui, size_t count)
{
    add_leaks(ui, MIN(MANY_LEAKS, count / 4), LEAKS_IN_CLASS, true);
    add_feed(ui, count);
}

static void build_no_leaks(ArkUi *ui, size_t count)
{
    add_leaks(ui, MIN(MANY_LEAKS, count / 4), LEAKS_IN_CLASS, false);
    add_feed(ui, count);
}

/* What the shapes are made of: a module, a class of items, and one leak for the shape to hold. */
typedef struct {
    JsFile file;
    JsClass item, page;
    Word leak;
} Parts;

static Parts add_parts(ArkUi *ui)
{
    Parts parts = {.file = js_module(ui->js, "data/Shape", 0)};
    parts.item = js_class(ui->js, parts.file, "Item", 3, NULL, NO_PROPERTIES);
    parts.page = arkui_struct(ui, parts.file, "DetailPage", 12);
    parts.leak = add_page(ui, &parts.page, true);
    return parts;
}

static Word add_item(ArkUi *ui, const Parts *parts, Word next, Word value)
{
    return js_object(ui->js, &parts->item, PROPERTIES({"next", next}, {"value", value}));
}

/* A list whose last item has the value `last`. Returns its head. */
static Word add_list(ArkUi *ui, const Parts *parts, size_t count, Word last)
{
    Word head = add_item(ui, parts, JS_NULL, last);
    for (size_t i = 1; i < count; i++)
        head = add_item(ui, parts, head, js_integer((int64_t)i));
    return head;
}

static void build_deep_list(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    Word head = add_list(ui, &parts, count, JS_NULL);
    js_exports(ui->js, parts.file, PROPERTIES({"head", head}, {"current", parts.leak}));
}

static void build_deep_leaks(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    Word leaks[LEAKS_IN_CLASS] = {parts.leak};
    for (size_t i = 1; i < LEAKS_IN_CLASS; i++)
        leaks[i] = add_page(ui, &parts.page, true);
    Word head = add_list(ui, &parts, count, js_array(ui->js, leaks, LEAKS_IN_CLASS));
    js_exports(ui->js, parts.file, PROPERTIES({"head", head}));
}

static void build_wide_array(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    g_autofree Word *items = g_new(Word, count);
    for (size_t i = 0; i < count; i++)
        items[i] = i + 1 < count ? add_item(ui, &parts, JS_NULL, js_integer((int64_t)i)) : parts.leak;
    js_exports(ui->js, parts.file, PROPERTIES({"items", js_array(ui->js, items, count)}));
}

static void build_list_in_array(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    size_t length = (count + 1) / 2;
    g_autofree Word *values = g_new(Word, length);
    Word head = JS_NULL;
    for (size_t i = 0; i < length; i++) {
        values[i] = i ? js_string(ui->js, 9) : parts.leak;
        head = add_item(ui, &parts, head, values[i]);
    }
    js_exports(ui->js, parts.file, PROPERTIES({"head", head}, {"values", js_array(ui->js, values, length)}));
}

static void build_many_retainers(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    g_autofree Word *items = g_new(Word, count);
    for (size_t i = 0; i < count; i++)
        items[i] = add_item(ui, &parts, JS_NULL, parts.leak);
    js_exports(ui->js, parts.file, PROPERTIES({"items", js_array(ui->js, items, count)}));
}

static void build_many_classes(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    g_autofree Word *items = g_new(Word, count);
    for (size_t i = 0; i < count; i++) {
        char name[32];
        g_snprintf(name, sizeof name, "Model%zu", i);
        JsClass class = js_class(ui->js, parts.file, name, (unsigned)(20 + i), NULL, NO_PROPERTIES);
        items[i] = js_object(ui->js, &class, NO_PROPERTIES);
    }
    Word array = js_array(ui->js, items, count);
    js_exports(ui->js, parts.file, PROPERTIES({"items", array}, {"current", parts.leak}));
}

/* The entry that is unlocked first lies last in the table. */
static void build_weak_chain(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    g_autofree Word *pairs = g_new(Word, 2 * count);
    Word key = parts.leak;
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i + 1] = key;
        pairs[2 * i] = key = add_item(ui, &parts, JS_NULL, js_integer((int64_t)i));
    }
    js_exports(ui->js, parts.file,
               PROPERTIES({"first", key}, {"next", js_weak_map(ui->js, pairs, 2 * count)}));
}

static void build_many_roots(ArkUi *ui, size_t count)
{
    Parts parts = add_parts(ui);
    for (size_t i = 0; i < count; i++)
        rawheap_root(ui->js->writer, add_item(ui, &parts, JS_NULL, i ? JS_NULL : parts.leak),
                     i % 2 ? IN_LOCAL_HANDLE : IN_GLOBAL_HANDLE);
}

const Scene large_scenes[] = {
    {"app", "a feed app of COUNT objects, 20 of them leaked", 500000, build_app},
    {"many-leaks", "the app with 200,000 leaks in 2,000 classes; fewer below 800,000 objects", 5000000,
     build_many_leaks},
    {"no-leaks", "the heap of many-leaks with every flag false", 5000000, build_no_leaks},
    {"deep-list", "a list COUNT deep, and a leak beside it", 10000000, build_deep_list},
    {"deep-leaks", "100 leaks at the bottom of a list COUNT deep", 10000000, build_deep_leaks},
    {"wide-array", "an array of COUNT objects, the last a leak", 10000000, build_wide_array},
    {"list-in-array", "a list whose values, a leak among them, are in an array too; COUNT in all", 10000000,
     build_list_in_array},
    {"many-retainers", "a leak that COUNT objects hold", 10000000, build_many_retainers},
    {"many-classes", "COUNT classes with an instance each, and a leak", 1000000, build_many_classes},
    {"weak-chain", "COUNT WeakMap entries that each unlock the next, and at last a leak", 1000000,
     build_weak_chain},
    {"many-roots", "COUNT handles, one of which holds a leak", 1000000, build_many_roots},
    {0},
};
