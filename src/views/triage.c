/* Signatures ranked over many dumps, from their leaks as JSON. */
#include "base/text.h"
#include "views/common_rows.h"
#include "views/views.h"

enum { NAMED_CLASSES = 3, NAMED_FAILURES = 10 };

static const Column columns[] = {{CELL_DUMPS, "Dumps", "dumps"},
                                 {CELL_RETAINED, "Retained", "retained_bytes"},
                                 {CELL_NATIVE, "Native", "native_bytes", 2},
                                 {CELL_COUNT, "Objects", "count"},
                                 {CELL_SIGNATURE, "Signature", "signature", 1},
                                 {CELL_CLASS, NULL, "classes"},
                                 {CELL_NAME, "Classes", NULL},
                                 {CELL_DETAIL, "Held by", "held_by"},
                                 {CELLS}};

static json_int_t integer_of(const json_t *object, const char *key)
{
    return CLAMP(json_integer_value(json_object_get(object, key)), 0, INT64_C(1) << 48);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void add_to(json_t *object, const char *key, json_int_t amount)
{
    json_object_set_new(object, key, json_integer(integer_of(object, key) + amount));
}

static void add_once(json_t *list, json_t *item)
{
    size_t i;
    const json_t *known;
    json_array_foreach(list, i, known)
        if (json_equal(known, item))
            return;
    json_array_append(list, item);
}

/* What a leak beneath another retains is already in that one's size. */
static void add_chain(GHashTable *known, json_t *signatures, const json_t *report, const json_t *cluster,
                      const json_t *chain)
{
    const char *signature = text_of(chain, "signature");
    if (!json_object_get(signatures, signature))
        json_object_set_new(signatures, signature,
                            json_pack("{ss si si si si sb s[] s[]}", "signature", signature, "dumps", 0,
                                      "count", 0, "retained_bytes", 0, "native_bytes", 0, "known", true,
                                      "classes", "files"));
    json_t *row = json_object_get(signatures, signature), *files = json_object_get(row, "files");
    if (json_array_get(files, json_array_size(files) - 1) != json_object_get(report, "file")) {
        json_array_append(files, json_object_get(report, "file"));
        add_to(row, "dumps", 1);
    }
    add_to(row, "count", integer_of(chain, "count"));
    if (!known_has(known, signature, text_of(cluster, "class")))
        json_object_set_new(row, "known", json_false());
    add_once(json_object_get(row, "classes"), json_object_get(cluster, "class"));
    if (json_is_true(json_object_get(chain, "held_by_leak")))
        return;
    const json_t *sized = json_object_get(chain, "retained_bytes") ? chain : cluster;
    add_to(row, "retained_bytes", integer_of(sized, "retained_bytes"));
    add_to(row, "native_bytes", integer_of(sized, "native_bytes"));
    json_object_set_new(row, "held_by", json_string(text_of(chain, "held_by")));
    json_object_set_new(row, "pattern", json_string(text_of(chain, "pattern")));
}

static int compare_rows(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    int order = ORDER(integer_of(b, "dumps"), integer_of(a, "dumps"));
    if (order == 0)
        order = ORDER(integer_of(b, "retained_bytes") + integer_of(b, "native_bytes"),
                      integer_of(a, "retained_bytes") + integer_of(a, "native_bytes"));
    return order ? order : strcmp(text_of(a, "signature"), text_of(b, "signature"));
}

static json_t *rank_signatures(json_t *reports, GHashTable *known)
{
    json_auto_t *signatures = json_object();
    size_t i, k, n;
    json_t *report, *cluster, *chain, *row, *rows = json_array();
    json_array_foreach(reports, i, report)
        json_array_foreach(json_object_get(report, "clusters"), k, cluster)
            json_array_foreach(json_object_get(cluster, "chains"), n, chain)
                add_chain(known, signatures, report, cluster, chain);
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    const char *signature;
    json_object_foreach(signatures, signature, row)
        g_ptr_array_add(ranked, row);
    g_ptr_array_sort(ranked, compare_rows);
    for (i = 0; i < ranked->len; i++)
        json_array_append(rows, ranked->pdata[i]);
    return rows;
}

static json_t *to_json(const View *view, Excerpt excerpt)
{
    json_t *json = json_copy(view->data), *rows = json_array();
    for (size_t i = 0; i < MIN(view->rows->count, excerpt.limit); i++)
        json_array_append(rows, json_array_get(json_object_get(json, "rows"), excerpt_row(excerpt, i)));
    json_object_set_new(json, "rows", rows);
    return json;
}

static void add_row(View *view, const json_t *json)
{
    Row *row = table_add(view->rows);
    row_set(row, CELL_DUMPS, (uint64_t)integer_of(json, "dumps"));
    row_set(row, CELL_COUNT, (uint64_t)integer_of(json, "count"));
    row_set_mass(
        row, view,
        (Mass){0, (uint64_t)integer_of(json, "retained_bytes"), (uint64_t)integer_of(json, "native_bytes")});
    g_string_assign(row->text[CELL_SIGNATURE], text_of(json, "signature"));
    g_string_assign(row->text[CELL_DETAIL], text_of(json, "held_by"));
    if (json_is_true(json_object_get(json, "known"))) {
        row->tone = TONE_FAINT;
        g_string_append(row->text[CELL_DETAIL], " (known)");
    }
    size_t i;
    const json_t *class, *classes = json_object_get(json, "classes");
    json_array_foreach(classes, i, class) {
        g_string_append(g_string_append(row->text[CELL_CLASS], i ? ", " : ""), json_string_value(class));
        if (i < NAMED_CLASSES)
            g_string_assign(row->text[CELL_NAME], row->text[CELL_CLASS]->str);
    }
    if (i > NAMED_CLASSES)
        g_string_append_printf(row->text[CELL_NAME], " and %zu more", i - NAMED_CLASSES);
}

static void free_json(void *json)
{
    json_decref(json);
}

View *triage_view(const Request *request, json_t *reports, json_t *failures)
{
    View *view = view_new(NULL, request, g_strdup("Triage"), columns);
    json_t *verdicts = json_pack("{si si si}", "leaks", 0, "clean", 0, "unknown", 0), *item;
    size_t i;
    json_int_t incomplete = 0;
    json_array_foreach(reports, i, item) {
        add_to(verdicts, text_of(item, "verdict"), 1);
        incomplete += json_is_false(json_object_get(item, "complete"));
    }
    view->data = json_pack("{sI so sI sO so}", "dumps", (json_int_t)json_array_size(reports), "verdicts",
                           verdicts, "incomplete", incomplete, "failed", failures, "rows",
                           rank_signatures(reports, request->known));
    view->free_data = free_json;
    view->to_json = to_json;
    view->rows = table_new(view);
    view->empty = "No signatures.";
    json_array_foreach(json_object_get(view->data, "rows"), i, item)
        add_row(view, item);
    view_note(view, "%zu dump%s: %lld with leaks, %lld clean, %lld that cannot tell.",
              json_array_size(reports), plural(json_array_size(reports)), integer_of(verdicts, "leaks"),
              integer_of(verdicts, "clean"), integer_of(verdicts, "unknown"));
    json_array_foreach(failures, i, item)
        if (i < NAMED_FAILURES)
            view_note(view, "Passed over %s: %s", text_of(item, "file"), text_of(item, "error"));
    if (i > NAMED_FAILURES)
        view_note(view, "Passed over %zu more; the JSON names them all.", i - NAMED_FAILURES);
    return view;
}

bool triage_has_new_leaks(const View *view)
{
    size_t i;
    const json_t *row;
    json_array_foreach(json_object_get(view->data, "rows"), i, row)
        if (!json_is_true(json_object_get(row, "known")))
            return true;
    return false;
}

bool triage_is_certain(const View *view)
{
    return !integer_of(json_object_get(view->data, "verdicts"), "unknown") &&
           !integer_of(view->data, "incomplete") && !json_array_size(json_object_get(view->data, "failed"));
}
