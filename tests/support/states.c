#include "support/states.h"

#include "support/support.h"

State *state_of_file(const char *path, const char *leak_list)
{
    Task task = {0};
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func((GDestroyNotify)rule_unref);
    g_ptr_array_add(rules, rule_new("Component", "is ViewPU and .isDeleting_ == true", NULL));
    g_autoptr(GPtrArray) inputs = input_find(path, NULL, &task, NULL);
    assert_non_null(inputs);
    State *state = state_open(inputs, 0, &(LoadOptions){0}, scratch_path(""),
                              &(Premises){.rules = rules, .leak_list = leak_list}, &task, NULL);
    assert_non_null(state);
    return state;
}

State *state_of_js(Js *js)
{
    static unsigned written;
    g_autofree char *name = g_strdup_printf("written-%u.rawheap", written++);
    assert_true(rawheap_save(js->writer, (RawheapStyle){0}, scratch_path(name), NULL));
    return state_of_file(scratch_path(name), NULL);
}

size_t count_passing(const State *state, const char *filter)
{
    g_autoptr(GError) error = NULL;
    auto_pages Bitset *passing = state_select(state, filter, NULL, &(Task){0}, &error);
    if (!passing)
        fail_msg("%s: %s", filter, error->message);
    return passing ? bitset_count(passing, state->heap->count) : 0;
}
