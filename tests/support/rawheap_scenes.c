/* The small scenes. `demo` has these 28 leaked objects:
 *
 *   3 CheckoutAbility  in {id, alive, instance} entries of a module-level array
 *   4 ImagePreview     in the array of an exported singleton; 12 MiB of native memory each
 *   2 SearchBar        captured by a native listener
 *   2 CouponDialog     held twice: bound to a function in a handle, and in a static array
 *   1 OrderList        in a static Map
 *  12 OrderRow         only in that OrderList
 *   1 购物车            captured by a function that waits on a promise
 *   3 BannerNode       FrameNodes in an exported Set
 *
 * and 2 DownloadTask, which have the flag isDestroyed but are no abilities. */
#include "support/rawheap_scenes.h"

enum { PRODUCTS = 40, CARDS = 8, ROWS = 12, MIB = 1 << 20 };

typedef struct {
    ArkUi *ui;
    Js *js;
    bool leaky;
    Word index, products[PRODUCTS];
} Shop;

/* How many of a leak there are. */
static size_t leaked(const Shop *shop, size_t count)
{
    return shop->leaky ? count : 0;
}

static Word deleted(Shop *shop, const JsClass *class, const Property *own, size_t count)
{
    return arkui_component(shop->ui, class, JS_UNDEFINED, true, own, count);
}

static void add_catalogue(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "model/Catalogue", 0);
    JsClass product = js_class(js, file, "Product", 4, NULL, NO_PROPERTIES);
    JsClass catalogue = js_class(js, file, "Catalogue", 19, NULL, NO_PROPERTIES);
    Word by_id[2 * PRODUCTS];
    for (size_t i = 0; i < PRODUCTS; i++) {
        Word title = js_string(js, 12 + i % 20), description = js_string(js, 2000 + 37 * i);
        by_id[2 * i] = js_integer(1001 + i);
        by_id[2 * i + 1] = shop->products[i] =
            js_object(js, &product,
                      PROPERTIES({"id", by_id[2 * i]}, {"title", title}, {"description", description},
                                 {"price", js_double(4.5 + 2.25 * i)}, {"inStock", js_boolean(i % 7)}));
    }
    Word instance = js_object(js, &catalogue, PROPERTIES({"byId", js_map(js, by_id, 2 * PRODUCTS)}));
    js_exports(js, file, PROPERTIES({"Product", product.constructor}, {"catalogue", instance}));
}

static void add_home_page(Shop *shop)
{
    Js *js = shop->js;
    JsFile entry = js_module(js, "entryability/EntryAbility", 0), file = js_module(js, "pages/Index", 0);
    JsClass ability = js_class(js, entry, "EntryAbility", 6, &shop->ui->ability, NO_PROPERTIES);
    js_exports(js, entry, PROPERTIES({"default", ability.constructor}));
    rawheap_root(js->writer, js_object(js, &ability, PROPERTIES({"isDestroyed", JS_FALSE})),
                 IN_GLOBAL_HANDLE);

    JsClass index = arkui_struct(shop->ui, file, "Index", 11);
    JsClass card = arkui_struct(shop->ui, file, "ProductCard", 58);
    Word shown = arkui_state(shop->ui, js_proxy(js, js_array(js, shop->products, CARDS)));
    shop->index = arkui_mounted(shop->ui, &index, JS_UNDEFINED,
                                PROPERTIES({"__products", shown}, {"childrenWeakrefMap_", JS_UNDEFINED}));
    Word children[2 * CARDS];
    for (size_t i = 0; i < CARDS; i++) {
        Word product = arkui_state(shop->ui, js_proxy(js, shop->products[i]));
        Word child = arkui_mounted(shop->ui, &card, shop->index, PROPERTIES({"__product", product}));
        children[2 * i] = js_integer(shop->ui->components);
        children[2 * i + 1] = js_weak_ref(js, child);
    }
    js_set(js, shop->index, "childrenWeakrefMap_", js_map(js, children, 2 * CARDS));
    rawheap_root(js->writer, shop->index, IN_FRAME);
}

static void add_checkouts(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "entryability/CheckoutAbility", 2);
    JsClass class = js_class(js, file, "CheckoutAbility", 21, &shop->ui->ability, NO_PROPERTIES);
    Word entries[3];
    for (size_t i = 0; i < leaked(shop, 3); i++) {
        Word receipt = js_string(js, 200000), basket = js_array(js, shop->products + 3 * i, 3);
        Word ability = js_object(js, &class,
                                 PROPERTIES({"isDestroyed", JS_TRUE}, {"receipt", receipt},
                                            {"basket", basket}, {"total", js_double(59.75 + 10.0 * i)}));
        entries[i] = js_object(
            js, NULL, PROPERTIES({"id", js_integer(i + 1)}, {"alive", JS_TRUE}, {"instance", ability}));
    }
    js_set_variable(js, file.scope, 0, js_array(js, entries, leaked(shop, 3)));
    js_set_variable(js, file.scope, 1, js_integer(3));
    rawheap_root(js->writer, class.constructor, IN_GLOBAL_HANDLE);
}

static void add_gallery(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "view/Gallery", 0);
    JsClass gallery = js_class(js, file, "Gallery", 5, NULL, NO_PROPERTIES);
    JsClass preview = arkui_struct(shop->ui, file, "ImagePreview", 17);
    Word recent[4];
    for (size_t i = 0; i < leaked(shop, 4); i++) {
        Word pixels = js_array_buffer(js, 12 * MIB);
        recent[i] = deleted(shop, &preview, PROPERTIES({"pixels", pixels}, {"zoom", js_double(1.5)}));
    }
    Word instance = js_object(js, &gallery, PROPERTIES({"recent", js_array(js, recent, leaked(shop, 4))}));
    js_exports(js, file, PROPERTIES({"gallery", instance}, {"ImagePreview", preview.constructor}));
}

static void add_search(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "view/SearchBar", 0);
    JsClass class = arkui_struct(shop->ui, file, "SearchBar", 8);
    JsCode code = js_code(js, file, "onKeyboardHeight", 24);
    arkui_listen(shop->ui, code,
                 arkui_mounted(shop->ui, &class, shop->index, PROPERTIES({"history", js_string(js, 90)})));
    for (size_t i = 0; i < leaked(shop, 2); i++)
        arkui_listen(shop->ui, code, deleted(shop, &class, PROPERTIES({"history", js_string(js, 24000)})));
    js_exports(js, file, PROPERTIES({"SearchBar", class.constructor}));
}

static void add_coupons(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "view/Coupon", 0);
    JsClass class = arkui_struct(shop->ui, file, "CouponDialog", 12);
    Word on_expiry = js_closure(js, js_code(js, file, "onExpiry", 31), file.scope), shown[2];
    for (size_t i = 0; i < leaked(shop, 2); i++) {
        shown[i] = deleted(shop, &class, PROPERTIES({"terms", js_string(js, 42000)}));
        rawheap_root(js->writer, js_bound(js, on_expiry, shown[i]), IN_GLOBAL_HANDLE);
    }
    JsClass history = js_class(js, file, "DialogHistory", 3, NULL,
                               PROPERTIES({"shown", js_array(js, shown, leaked(shop, 2))}));
    js_exports(js, file,
               PROPERTIES({"DialogHistory", history.constructor}, {"CouponDialog", class.constructor},
                          {"onExpiry", on_expiry}));
}

static void add_orders(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "view/Orders", 0);
    JsClass list = arkui_struct(shop->ui, file, "OrderList", 27);
    JsClass row = arkui_struct(shop->ui, file, "OrderRow", 9);
    Word rows[ROWS], page[2] = {0};
    for (size_t i = 0; i < leaked(shop, ROWS); i++)
        rows[i] =
            deleted(shop, &row, PROPERTIES({"product", shop->products[i]}, {"note", js_string(js, 5000)}));
    if (shop->leaky) {
        page[0] = js_key(js, "orders");
        page[1] = deleted(shop, &list, PROPERTIES({"rows", js_array(js, rows, ROWS)}));
    }
    JsClass cache =
        js_class(js, file, "PageCache", 3, NULL, PROPERTIES({"pages", js_map(js, page, leaked(shop, 2))}));
    js_exports(js, file,
               PROPERTIES({"PageCache", cache.constructor}, {"OrderList", list.constructor},
                          {"OrderRow", row.constructor}));
}

static void add_cart(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "view/购物车", 0);
    JsClass class = arkui_struct(shop->ui, file, "购物车", 7);
    Word pending = JS_UNDEFINED;
    if (shop->leaky) {
        Word cart = deleted(shop, &class, PROPERTIES({"备注", js_string(js, 16000)}));
        Word scope = js_scope(js, file.scope, &cart, 1);
        pending = js_promise(js, js_closure(js, js_code(js, file, "onPrices", 19), scope));
    }
    JsClass prices = js_class(js, file, "PriceFeed", 2, NULL, PROPERTIES({"pending", pending}));
    js_exports(js, file, PROPERTIES({"PriceFeed", prices.constructor}, {"购物车", class.constructor}));
}

static void add_banners(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "nodes/Banners", 0);
    JsClass class = js_class(js, file, "BannerNode", 5, &shop->ui->frame_node, NO_PROPERTIES);
    Word nodes[4];
    size_t count = 1 + leaked(shop, 3);
    for (size_t i = 0; i < count; i++)
        nodes[i] = js_object(js, &class,
                             PROPERTIES({"_isDisposed", js_boolean(i)}, {"markup", js_string(js, 3000)}));
    js_exports(js, file,
               PROPERTIES({"banners", js_set_of(js, nodes, count)}, {"BannerNode", class.constructor}));
}

static void add_decoys(Shop *shop)
{
    Js *js = shop->js;
    JsFile file = js_module(js, "common/Downloads", 0);
    JsClass class = js_class(js, file, "DownloadTask", 4, NULL, NO_PROPERTIES);
    Word tasks[2];
    for (size_t i = 0; i < 2; i++)
        tasks[i] = js_object(js, &class, PROPERTIES({"isDestroyed", JS_TRUE}, {"url", js_string(js, 64)}));
    js_exports(js, file, PROPERTIES({"finished", js_array(js, tasks, 2)}));
}

static void build_shop(ArkUi *ui, bool leaky)
{
    Shop shop = {ui, ui->js, leaky};
    add_catalogue(&shop);
    add_home_page(&shop);
    add_checkouts(&shop);
    add_gallery(&shop);
    add_search(&shop);
    add_coupons(&shop);
    add_orders(&shop);
    add_cart(&shop);
    add_banners(&shop);
    add_decoys(&shop);
}

static void build_demo(ArkUi *ui, size_t count G_GNUC_UNUSED)
{
    build_shop(ui, true);
}

static void build_clean(ArkUi *ui, size_t count G_GNUC_UNUSED)
{
    build_shop(ui, false);
}

/* Each text names a file, a component in it, a static Map, the component's key there, and a property. */
static void build_hostile(ArkUi *ui, size_t count G_GNUC_UNUSED)
{
    static const char *const texts[] = {
        "Escape\033[31m\033[2J\033]0;title\a\xc2\x9b"
        "1m",
        "Lines\r\n\t\b\x7f",
        "Invalid\xff\xc0\xaf\xed\xa0\x80\xe8\xb4",
        "Emoji🛒👩\u200d👩\u200d👧",
        "\u0301Marks e\u0301\u0323 \xe2\x80\xae"
        "desrever\xe2\x80\xac",
        "</script><script>alert(1)</script><img src=x onerror=alert(2)>&amp;",
        "Markdown | `code` **bold** [link](javascript:x) ``` \\",
        "=SUM(1,2)\";+cmd",
        "@SUM(A1) %s%n $(true) '",
    };
    Js *js = ui->js;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *text = texts[i];
        JsFile file = js_module(js, text, 0);
        JsClass class = arkui_struct(ui, file, text, 10);
        Word leak = arkui_component(ui, &class, JS_UNDEFINED, true, PROPERTIES({text, js_key(js, text)}));
        Word map = js_map(js, WORDS(js_key(js, text), leak));
        JsClass holder = js_class(js, file, "Holder", 3, NULL, PROPERTIES({text, map}));
        js_exports(js, file, PROPERTIES({text, holder.constructor}));
    }
}

const Scene small_scenes[] = {
    {"demo", "a small shop app with 28 leaked objects, held in different ways", 0, build_demo},
    {"clean", "the same app, repaired", 0, build_clean},
    {"hostile", "9 leaks with names that could harm a terminal, a page or a spreadsheet", 0, build_hostile},
    {0},
};

static const Scene *find_scene(const Scene *scene, const char *name)
{
    while (scene->name && !g_str_equal(scene->name, name))
        scene++;
    return scene->name ? scene : NULL;
}

bool scene_write(const char *name, size_t count, RawheapStyle style, const char *path, GError **error)
{
    const Scene *scene = find_scene(small_scenes, name);
    if (!scene && !(scene = find_scene(large_scenes, name)))
        return failure(error, "there is no scene called %s", name);
    g_autoptr(Js) js = js_new();
    ArkUi ui = arkui_new(js);
    scene->build(&ui, count ? count : scene->default_count);
    return rawheap_save(js->writer, style, path, error);
}
