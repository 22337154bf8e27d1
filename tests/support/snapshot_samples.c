/* One small heap for each writer of JSON snapshots, with the habits and the faults of that writer. */
#include "support/snapshot_writer.h"

static unsigned add_held(SnapshotWriter *writer, unsigned holder, const char *by, const char *label,
                         const char *type, const char *name, uint64_t size)
{
    unsigned node = snapshot_node(writer, type, name, size);
    snapshot_edge(writer, holder, by, label, node);
    return node;
}

/* Returns the prototype. */
static unsigned add_v8_class(SnapshotWriter *writer, unsigned global, const char *name, unsigned line,
                             unsigned script)
{
    unsigned function = add_held(writer, global, "property", name, "closure", name, 64);
    unsigned prototype = add_held(writer, function, "property", "prototype", "object", "Object", 24);
    snapshot_edge(writer, prototype, "property", "constructor", function);
    snapshot_edge(writer, add_held(writer, function, "internal", "shared", "code", name, 56), "internal",
                  "script", script);
    snapshot_locate(writer, function, line);
    return prototype;
}

static unsigned add_dialog(SnapshotWriter *writer, unsigned prototype, unsigned flag, bool detached)
{
    unsigned dialog = snapshot_node(writer, "object", "Dialog", 32);
    unsigned element = add_held(writer, dialog, "property", "el", "native", "<section id=\\\"a\\\">", 100);
    snapshot_set_last_field(writer, element, detached ? 2 : 1);
    snapshot_slot(writer, element, "element", 1, snapshot_node(writer, "native", "<button>", 50));
    snapshot_edge(writer, dialog, "property", "closed", flag);
    snapshot_edge(writer, dialog, "property", "__proto__", prototype);
    snapshot_locate(writer, dialog, 20);
    return dialog;
}

static void add_v8_weak_entry(SnapshotWriter *writer, unsigned global, unsigned key)
{
    unsigned map = add_held(writer, global, "property", "notes", "object", "WeakMap", 32);
    unsigned table = add_held(writer, map, "internal", "table", "array", "", 72),
             value = snapshot_node(writer, "object", "Note", 1000);
    g_autofree char *pair =
        g_strdup_printf("1 / part of key (Dialog @%u) -> value (Note @%u) pair in WeakMap (table @%u)",
                        2 * key + 1, 2 * value + 1, 2 * table + 1);
    snapshot_edge(writer, table, "weak", "3", key);
    snapshot_edge(writer, table, "weak", "4", value);
    snapshot_edge(writer, table, "internal", pair, value);
    snapshot_edge(writer, key, "internal", pair, value);
}

GString *snapshot_sample_v8(void)
{
    SnapshotWriter *writer = snapshot_writer_new(false);
    unsigned roots = snapshot_node(writer, "synthetic", "(GC roots)", 0);
    snapshot_slot(writer, 0, "element", 1, roots);
    unsigned global = add_held(writer, 0, "shortcut", "2", "object", "Window", 40);
    add_held(writer, global, "internal", "global_proxy", "object", "Window", 16);
    unsigned yes = add_held(writer, roots, "internal", "true_value", "hidden", "true", 0);
    unsigned no = add_held(writer, roots, "internal", "false_value", "hidden", "system / Oddball", 48);
    snapshot_slot(writer, no, "hidden", 0, snapshot_node(writer, "string", "false", 24));
    unsigned script = snapshot_node(writer, "code", "app.js", 100);
    unsigned view = add_v8_class(writer, global, "View", 10, script),
             prototype = add_v8_class(writer, global, "Dialog", 20, script);
    snapshot_edge(writer, prototype, "property", "__proto__", view);
    unsigned closed = add_dialog(writer, prototype, yes, true),
             open = add_dialog(writer, prototype, no, false);
    snapshot_edge(writer, roots, "internal", "handle", closed);

    unsigned array = add_held(writer, global, "property", "dialogs", "object", "Array", 32);
    snapshot_slot(writer, array, "element", 2, closed);
    snapshot_edge(writer, add_held(writer, array, "internal", "elements", "array", "(object elements)", 48),
                  "internal", "2", closed);
    unsigned map = add_held(writer, global, "property", "byName", "object", "Map", 32);
    unsigned table = add_held(writer, map, "internal", "table", "array", "", 152);
    unsigned key = add_held(writer, table, "internal", "5", "string", "\\u804a\\ud83d\\ude00", 24);
    snapshot_edge(writer, table, "internal", "6", open);
    add_v8_weak_entry(writer, global, open);

    unsigned rope =
        add_held(writer, global, "property", "title", "concatenated string", "(concatenated string)", 32);
    add_held(writer, rope, "internal", "first", "string", "a \\\"b\\\"\\\\", 24);
    snapshot_edge(writer, rope, "internal", "second", key);
    unsigned listener = add_held(writer, global, "property", "onresize", "closure", "", 56);
    snapshot_locate(writer, listener, 25);
    snapshot_edge(
        writer,
        add_held(writer, listener, "internal", "context", "object", "system / Context / scope @7", 32),
        "context", "title", rope);
    for (int i = 0; i < 2; i++) {
        unsigned point = add_held(writer, global, "property", i ? "to" : "from", "object", "Object", 24);
        snapshot_edge(writer, add_held(writer, point, "property", "x", "number", "smi number", 0), "internal",
                      "value", snapshot_node(writer, "string", i ? "2.5" : "-7", 0));
    }
    unsigned binding = add_held(writer, roots, "internal", "binding", "native", "Node / BindingData", 80);
    snapshot_set_last_field(writer, binding, 2);
    return snapshot_writer_finish(writer);
}

typedef struct {
    SnapshotWriter *writer;
    bool translated;
    unsigned shape, empty, yes, no, undefined, hole; /* of the VM's own objects; an empty array; primitives */
} App;

static void add_field(const App *app, unsigned from, const char *name, unsigned to)
{
    snapshot_edge(app->writer, from, "property", name, to);
}

static unsigned add_cell(const App *app, const char *type, const char *name, uint64_t size)
{
    unsigned node = snapshot_node(app->writer, type, name, size);
    add_field(app, node, "hclass", app->shape);
    return node;
}

static void add_slot(const App *app, unsigned array, unsigned slot, bool weak, unsigned to)
{
    g_autofree char *name = g_strdup_printf("%u", slot);
    if (app->translated)
        snapshot_slot(app->writer, array, weak ? "weak" : "element", slot, to);
    else
        snapshot_edge(app->writer, array, weak ? "weak" : "property", name, to);
}

typedef struct {
    const char *type, *name;
    unsigned prototype, properties, elements; /* 0 for none */
    const char *field[2]; /* one of the VM's, as the runtime and as the translator name it */
    unsigned value;
} Recipe;

static unsigned add_object(const App *app, Recipe recipe)
{
    unsigned shape = add_cell(app, "native", "HiddenClass(NonMovable)", 88),
             prototype = recipe.prototype ? recipe.prototype : app->undefined;
    add_field(app, shape, app->translated ? "Proto" : "__proto__", prototype);
    unsigned node = snapshot_node(app->writer, recipe.type, recipe.name, 64);
    add_field(app, node, "hclass", shape);
    if (recipe.value && !app->translated)
        add_field(app, node, recipe.field[0], recipe.value);
    if (!app->translated)
        add_field(app, node, "__proto__", prototype);
    add_field(app, node, app->translated ? "Properties" : "(object properties)",
              recipe.properties ? recipe.properties : app->empty);
    add_field(app, node, app->translated ? "Elements" : "(object elements)",
              recipe.elements ? recipe.elements : app->empty);
    if (recipe.value && app->translated)
        add_field(app, node, recipe.field[1], recipe.value);
    return node;
}

static unsigned add_primitive(const App *app, const char *name)
{
    return app->translated ? snapshot_made_up(app->writer, "number", name)
                           : snapshot_node(app->writer, "number", name, 0);
}

#define PAGE "com.example.app/entry@1.0.0/src/main/ets/Page.ts#Page(line:5)[entry]"

static unsigned add_page(const App *app, unsigned prototype, bool destroyed)
{
    unsigned page = add_object(app, (Recipe){"object", PAGE, prototype});
    add_field(app, page, "isDeleting_", destroyed ? app->yes : app->no);
    return page;
}

/* A table with room for four entries, of which one is used. */
static unsigned add_map(const App *app, bool weak, unsigned key, unsigned value)
{
    unsigned table = add_cell(app, "array", weak ? "WeakLinkedHashMap" : "ArkInternalArray", 176);
    add_slot(app, table, 8, weak, key);
    add_slot(app, table, 9, false, value);
    return add_object(app, (Recipe){"native", weak ? "WeakMap" : "Map", .field = {"linkedmap", "LinkedMap"},
                                    .value = table});
}

/* The translator takes it for a function, and then reads on into the next object. */
static unsigned add_bound(const App *app, unsigned function, unsigned this, unsigned stranger)
{
    unsigned bound = add_object(app, (Recipe){"native", "Bound Function"});
    add_field(app, bound, app->translated ? "ProtoOrHClass" : "BoundTarget", function);
    add_field(app, bound, app->translated ? "LexicalEnv" : "BoundThis", this);
    add_field(app, bound, app->translated ? "HomeObject" : "BoundArguments", app->empty);
    if (app->translated)
        add_field(app, bound, "BoundThis", stranger);
    return bound;
}

GString *snapshot_sample_ark(bool translated)
{
    App app = {snapshot_writer_new(true), translated};
    SnapshotWriter *writer = app.writer;
    unsigned handles = snapshot_made_up(writer, "handle", "GlobalHandleRoot[1]");
    app.shape = snapshot_node(writer, "native", "HiddenClass(NonMovable)", 88);
    app.empty = add_cell(&app, "array", "ArkInternalArray", 16);
    app.yes = add_primitive(&app, "Boolean:true");
    app.no = add_primitive(&app, "Boolean:false");
    app.undefined = add_primitive(&app, "Undefined");
    app.hole = add_primitive(&app, "Hole");
    unsigned base = add_object(&app, (Recipe){"framework", "_GLOBAL stateMgmt.js#ViewPU(line:7)"});
    unsigned prototype = add_object(&app, (Recipe){"object", PAGE, base});
    unsigned class = add_object(
        &app, (Recipe){"closure", PAGE, .field = {"ProtoOrHClass", "ProtoOrHClass"}, .value = prototype});
    add_field(&app, prototype, "constructor", class);
    unsigned live = add_page(&app, prototype, false), listed = add_page(&app, prototype, true),
             outside = add_page(&app, prototype, true);
    add_field(&app, listed, "ArkInternalHash", add_primitive(&app, "Int:1965104017"));
    unsigned pixels = add_cell(&app, "native", "JSNativePointer", 40);
    snapshot_set_last_field(writer, pixels, 5000000000);
    add_field(&app, listed, "pixels", pixels);

    unsigned elements = add_cell(&app, "array", "ArkInternalArray", 32);
    add_slot(&app, elements, 0, false, listed);
    unsigned array = add_object(&app, (Recipe){"object", "JSArray", .elements = elements});
    if (!translated) {
        add_slot(&app, elements, 1, false, app.hole);
        snapshot_slot(writer, array, "element", 0, listed);
    }
    unsigned properties = add_cell(&app, "array", "ArkInternalArray", 24);
    add_slot(&app, properties, 0, false, outside);
    unsigned global = add_object(&app, (Recipe){"native", "GlobalObject", .properties = properties});
    unsigned key =
        add_cell(&app, "string", "\\uffe8\\uffb4\\uffad\\uffe7\\uff89\\uffa9", translated ? 2 : 24);
    add_field(&app, global, "live", live);
    add_field(&app, global, "pages", array);
    add_field(&app, global, "byName", add_map(&app, false, key, add_page(&app, prototype, true)));
    add_field(&app, global, "notes",
              add_map(&app, true, live, add_cell(&app, "string", "raw\001", translated ? 4 : 24)));
    add_field(&app, global, "onTap", add_bound(&app, class, add_page(&app, prototype, true), live));
    add_field(&app, global, "outside", outside);
    snapshot_slot(writer, handles, "element", 0, global);
    snapshot_edge(writer, 0, "shortcut", "-subroot-", handles);
    snapshot_edge(writer, 0, "shortcut", "-subroot-", global);
    return snapshot_writer_finish(writer);
}
