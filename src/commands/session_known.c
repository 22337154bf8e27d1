/* The leaks that pass --check: those that are ignored, and those of the baseline. */
#include "commands/session.h"

#include "analysis/report_file.h"
#include "views/label.h"

static bool know_report(Session *session, const char *path, GError **error)
{
    json_auto_t *report = report_file_read(path, error);
    g_prefix_error(error, "%s: ", path);
    size_t i, k;
    const json_t *cluster, *chain;
    json_array_foreach(json_object_get(report, "clusters"), i, cluster)
        json_array_foreach(json_object_get(cluster, "chains"), k, chain)
            known_add(session->known, json_string_value(json_object_get(chain, "signature")),
                      json_string_value(json_object_get(cluster, "class")));
    return report != NULL;
}

static bool know_dump(Session *session, const char *path, GError **error)
{
    g_autoptr(State) baseline = session_load_baseline(session, path, error);
    if (!baseline)
        return false;
    const View old = {.state = baseline};
    const Findings *findings = baseline->findings;
    for (const Chain *chain = findings->chains; chain < findings->chains + findings->chain_count; chain++) {
        json_auto_t *class = json_of_class(&old, findings->clusters[chain->cluster].class);
        known_add(session->known, signature_of(findings_text(findings, chain->signature)).text,
                  json_string_value(class));
    }
    return true;
}

bool session_load_known(Session *session, GError **error)
{
    const char *baseline = session->settings.baseline;
    if (session->known && baseline == session->baseline_loaded)
        return true;
    g_clear_pointer(&session->known, g_hash_table_unref);
    session->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter ignored;
    g_hash_table_iter_init(&ignored, session->ignored);
    for (void *key; g_hash_table_iter_next(&ignored, &key, NULL);)
        g_hash_table_add(session->known, g_strdup(key));
    session->baseline_loaded = baseline;
    if (!baseline || (report_file_recognise(baseline) ? know_report : know_dump)(session, baseline, error))
        return true;
    g_prefix_error(error, "the baseline ");
    g_clear_pointer(&session->known, g_hash_table_unref);
    return false;
}
