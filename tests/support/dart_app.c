/* The heap of a made-up Flutter shop. It has about five references an object, as real snapshots do: trees
 * with links back to parents, shared values, links across the whole heap, and garbage. */
#include "support/dart_writer.h"

#define APP "package:shop/main.dart"

enum { MOST_ELEMENTS = 60, MOST_PRODUCTS = 40, LEAK_EVERY = 4, CHILD_SLOT = 5 };
enum { BOX_FIELDS = 14, ELEMENT_FIELDS = 15 };

typedef struct {
    DartWriter *writer;
    GRand *random;
    size_t elements, products;
    DartId active, defunct, on_tap, on_change;
    GArray *pages, *listeners, *store, *notes; /* the last two hold keys and values by turns */
} App;

static void append(GArray *array, DartId id)
{
    g_array_append_val(array, id);
}

static uint32_t pick(App *app, size_t count)
{
    return (uint32_t)g_rand_int_range(app->random, 0, (int32_t)count);
}

static DartId any_product(App *app)
{
    return app->store->len ? g_array_index(app->store, DartId, 2 * pick(app, app->store->len / 2) + 1)
                           : DART_NULL;
}

static void add_product(App *app)
{
    DartWriter *writer = app->writer;
    g_autofree char *name = g_strdup_printf("Product number %u", app->store->len / 2);
    DartId id = dart_smi(writer, app->store->len / 2), title = dart_latin1(writer, name);
    DartId price = dart_double(writer, pick(app, 10000) / 4.0), similar[4];
    size_t count = pick(app, G_N_ELEMENTS(similar) + 1);
    for (size_t i = 0; i < count; i++)
        similar[i] = any_product(app);
    DartId list = dart_growable_list(writer, similar, count);
    DartId product =
        dart_new(writer, dart_class(writer, APP, "Product", "id title price rating similar inStock"),
                 DART_IDS(id, title, price, DART_UNBOXED, list, DART_FALSE + pick(app, 2)));
    append(app->store, id);
    append(app->store, product);
    if (pick(app, 50) == 0 || app->notes->len == 0) {
        append(app->notes, product);
        append(app->notes, dart_latin1(writer, "seen before"));
    }
}

/* Most fields of the framework's objects are null. */
static DartId add_padded(DartWriter *writer, unsigned class, size_t fields, const DartId *first, size_t count)
{
    DartId slots[MAX(BOX_FIELDS, ELEMENT_FIELDS)];
    for (size_t slot = 0; slot < fields; slot++)
        slots[slot] = slot < count ? first[slot] : DART_NULL;
    return dart_new(writer, class, slots, fields);
}

static DartId add_element(App *app, DartId parent, DartId state)
{
    DartWriter *writer = app->writer;
    DartId product = any_product(app);
    DartId on_tap = pick(app, 4) ? DART_NULL
                                 : dart_closure(writer, app->on_tap,
                                                dart_context(writer, DART_NULL, DART_IDS(state, product)));
    unsigned tile = dart_class(writer, APP, "ProductTile", "key product onTap padding");
    DartId widget = dart_new(writer, tile, DART_IDS(DART_NULL, product, on_tap, DART_UNBOXED));
    if (pick(app, 2)) /* the widget of an earlier frame */
        dart_new(writer, tile, DART_IDS(DART_NULL, product, DART_NULL, DART_UNBOXED));
    DartId size = dart_new(writer, dart_class(writer, "dart:ui", "Size", "_dx _dy"), DART_IDS(0, 0));
    unsigned class = dart_class(writer, "package:flutter/src/rendering/box.dart", "RenderBox",
                                "_size _depth _needsLayout _needsPaint _wasRepaintBoundary _needsCompositing "
                                "parentData _owner _constraints _layer _semantics _cachedSizes _child _clip");
    DartId box = add_padded(writer, class, BOX_FIELDS,
                            DART_IDS(size, DART_UNBOXED, DART_FALSE, DART_FALSE, DART_FALSE, DART_TRUE));
    DartId depth = dart_smi(writer, pick(app, 40));
    class = dart_class(writer, DART_FLUTTER, "SingleChildRenderObjectElement",
                       "_parent _depth _widget _lifecycleState _renderObject _child _sibling _slot _owner "
                       "_parentBuildScope _notificationTree _inheritedElements _dependencies _ancestor _key");
    return add_padded(writer, class, ELEMENT_FIELDS, DART_IDS(parent, depth, widget, app->active, box));
}

/* A binary tree under the page's own element. */
static DartId add_tree(App *app, DartId page, DartId state)
{
    DartId tree[MOST_ELEMENTS] = {add_element(app, page, state)};
    for (size_t i = 1; i < app->elements; i++) {
        tree[i] = add_element(app, tree[(i - 1) / 2], state);
        dart_set_slot(app->writer, tree[(i - 1) / 2], CHILD_SLOT + i % 2, tree[i]);
    }
    return tree[0];
}

static void add_page(App *app, bool closed)
{
    DartWriter *writer = app->writer;
    DartId widget = dart_new(writer, dart_class(writer, APP, "ShopPage", "key"), DART_IDS(DART_NULL));
    DartId pixels = dart_bytes(writer, 1024 + pick(app, 8192));
    DartId element = dart_new(
        writer,
        dart_class(writer, DART_FLUTTER, "StatefulElement", "_parent _widget _lifecycleState _child _state"),
        DART_IDS(DART_NULL, closed ? DART_NULL : widget, closed ? app->defunct : app->active, DART_NULL,
                 DART_NULL));
    DartId state =
        dart_new(writer, dart_class(writer, APP, "_ShopPageState", "_widget _element pixels savedContext"),
                 DART_IDS(widget, closed ? DART_NULL : element, pixels, element));
    dart_add_external(writer, pixels, 65536);
    append(app->listeners, dart_closure(writer, app->on_change, state));
    if (!closed) {
        dart_set_slot(writer, element, 3, add_tree(app, element, state));
        dart_set_slot(writer, element, 4, state);
        append(app->pages, element);
    }
}

/* As in a real snapshot, the VM's tables come first, and several of them hold the constants. */
static void add_vm_roots(DartWriter *writer)
{
    static const char *const tables[] = {"group object store", "initial field table"};
    DartId zero = dart_smi(writer, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        dart_add_root(writer, dart_named(writer, dart_class(writer, "", "Root slice", ""), tables[i],
                                         DART_IDS(DART_NULL, DART_FALSE, DART_TRUE, zero)));
}

#define CONTENTS(array) (const DartId *)(void *)(array)->data, (array)->len

size_t dart_write_app(DartWriter *writer, size_t objects)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) pages = g_array_new(false, false, sizeof(DartId));
    g_autoptr(GArray) listeners = g_array_new(false, false, sizeof(DartId));
    g_autoptr(GArray) store = g_array_new(false, false, sizeof(DartId));
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(DartId));
    App app = {.writer = writer,
               .random = random,
               .elements = CLAMP(objects / 50, 1, MOST_ELEMENTS),
               .products = CLAMP(objects / 50, 1, MOST_PRODUCTS),
               .pages = pages,
               .listeners = listeners,
               .store = store,
               .notes = notes};
    add_vm_roots(writer);
    app.active = dart_enum(writer, "_ElementLifecycle", 1, "active");
    app.defunct = dart_enum(writer, "_ElementLifecycle", 3, "defunct");
    DartId build = dart_function(writer, APP, "_ShopPageState", "build", DART_NULL);
    app.on_tap = dart_function(writer, APP, "_ShopPageState", "<anonymous closure>", build);
    app.on_change = dart_function(writer, APP, "_ShopPageState", "_onChange", DART_NULL);
    while (listeners->len < 2 || dart_object_count(writer) < objects) {
        for (size_t i = 0; i < app.products; i++)
            add_product(&app);
        add_page(&app, listeners->len % LEAK_EVERY == 0);
    }
    DartId statics[4];
    statics[0] = dart_growable_list(writer, CONTENTS(pages));
    statics[1] = dart_set(writer, CONTENTS(listeners));
    statics[2] = dart_map(writer, CONTENTS(store));
    statics[3] = dart_expando(writer, CONTENTS(notes));
    dart_isolate(writer, "1", "pages listeners store notes", statics, G_N_ELEMENTS(statics));
    return listeners->len - pages->len;
}
