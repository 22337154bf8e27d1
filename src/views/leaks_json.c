/* The JSON of the leaks view. Users keep it as a baseline, so what is here may only be added to. */
#include "views/common_rows.h"
#include "views/context.h"
#include "views/label.h"
#include "views/leak_groups.h"

static void add_mass(json_t *object, Mass mass)
{
    json_object_set_new(object, "retained_bytes", json_integer((json_int_t)mass.bytes));
    json_object_set_new(object, "native_bytes", json_integer((json_int_t)mass.native));
}

static json_t *chain_to_json(const View *view, const Chain *chain)
{
    const State *state = view->state;
    const GArray *route = groups_route(view, chain);
    g_autoptr(GArray) raw =
        view->request.raw ? route_to(state->paths, groups_example(view->data, chain), true) : NULL;
    g_autoptr(GString) holder = g_string_new(NULL);
    label_holder(view, state->paths, route, holder);
    const char *blame = findings_text(state->findings, chain->signature);
    json_t *json = json_pack("{ss sI sb ss so so si sb}", "signature", signature_of(blame).text, "count",
                             (json_int_t)chain->count, "held_by_leak", chain->held_by_leak != 0, "pattern",
                             route->len ? pattern_of(state, route)->name : "", "held_by",
                             json_of_text(holder->str), "blame", json_of_text(blame), "other_paths",
                             (int)chain->other_paths, "known", chain_is_known(view, chain));
    add_mass(json, chain->mass);
    json_object_set_new(json, "hops", json_of_route(view, raw ? raw : route));
    return json;
}

static json_t *ids_to_json(const View *view, const Cluster *cluster)
{
    const LeakGroups *groups = view->data;
    g_autofree Keyed *sorted = g_new(Keyed, cluster->count);
    for (size_t i = 0; i < cluster->count; i++) {
        Object member = g_array_index(groups->members, Object, cluster->first + i);
        sorted[i] = (Keyed){heap_id(view->state->heap, member), member};
    }
    sort_keyed(sorted, cluster->count);
    json_t *ids = json_array();
    for (size_t i = 0; i < cluster->count; i++)
        json_array_append_new(ids, json_of_id(view, sorted[i].item));
    return ids;
}

static json_t *cluster_to_json(const View *view, const Cluster *cluster)
{
    const Findings *findings = view->state->findings;
    json_t *json = json_pack("{so so so so sI}", "class", json_of_class(view, cluster->class), "kind",
                             json_of_text(findings_text(findings, cluster->kind)), "reason",
                             json_of_text(findings_text(findings, cluster->reason)), "source",
                             json_of_source(view, cluster->class), "count", (json_int_t)cluster->count);
    if (*findings_text(findings, cluster->message))
        json_object_set_new(json, "msg", json_of_text(findings_text(findings, cluster->message)));
    add_mass(json, cluster->mass);
    json_object_set_new(json, "ids", ids_to_json(view, cluster));
    json_t *chains = json_array();
    for (size_t i = 0; i < cluster->chain_count; i++)
        json_array_append_new(chains,
                              chain_to_json(view, groups_chain(view->data, cluster->first_chain + i)));
    json_object_set_new(json, "chains", chains);
    return json;
}

static json_t *cause_to_json(const View *view, const Cause *cause)
{
    json_t *json = chain_to_json(view, groups_cause_chain(view->data, cause, 0)), *leaks = json_array();
    json_object_set_new(json, "count", json_integer(cause->leaks));
    add_mass(json, cause->mass);
    for (size_t i = 0; i < cause->count; i++) {
        const Chain *chain = groups_cause_chain(view->data, cause, i);
        json_t *leak = json_pack("{so sI sb}", "class",
                                 json_of_class(view, groups_cluster(view->data, chain->cluster)->class),
                                 "count", (json_int_t)chain->count, "held_by_leak", chain->held_by_leak != 0);
        add_mass(leak, chain->mass);
        json_array_append_new(leaks, leak);
    }
    json_object_set_new(json, "leaks", leaks);
    return json;
}

static json_t *flagged_to_json(const View *view)
{
    const Findings *findings = view->state->findings;
    json_t *list = json_array();
    for (size_t i = 0; i < findings->flagged_count; i++) {
        const Flagged *flagged = &findings->flagged[i];
        json_array_append_new(list, json_pack("{so si}", "class", json_of_class(view, flagged->class),
                                              "count", (int)flagged->count));
    }
    return list;
}

static json_t *clusters_to_json(const View *view, Excerpt excerpt)
{
    const LeakGroups *groups = view->data;
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(groups->clusters->len, excerpt.limit); i++)
        json_array_append_new(list, cluster_to_json(view, groups_cluster(groups, excerpt_row(excerpt, i))));
    return list;
}

static json_t *causes_to_json(const View *view, Excerpt excerpt)
{
    const LeakGroups *groups = view->data;
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(groups->causes->len, excerpt.limit); i++)
        json_array_append_new(list, cause_to_json(view, groups_cause(groups, excerpt_row(excerpt, i))));
    return list;
}

json_t *leaks_to_json(const View *view, Excerpt excerpt)
{
    static const char *const verdicts[] = {"clean", "leaks", "unknown"};
    const State *state = view->state;
    const LeakGroups *groups = view->data;
    json_t *json = json_pack("{ss sI}", "verdict", verdicts[state_verdict(state)], "leaked_objects",
                             (json_int_t)groups->members->len);
    add_mass(json, groups->mass);
    json_object_set_new(json, "complete", json_boolean(dump_is_complete(state)));
    if (state_verdict(state) == VERDICT_UNKNOWN)
        json_object_set_new(json, "reason", json_string(state_why_unknown(state)));
    json_object_set_new(json, "flagged", flagged_to_json(view));
    /* The limit and the order are of the view's rows: by cause, every cluster is still there. */
    bool by_cause = g_strcmp0(view->request.group, "cause") == 0;
    json_object_set_new(json, "clusters", clusters_to_json(view, by_cause ? EVERY_ROW : excerpt));
    if (by_cause)
        json_object_set_new(json, "causes", causes_to_json(view, excerpt));
    return json;
}
