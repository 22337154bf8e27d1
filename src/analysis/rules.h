/* Leak rules, and which objects they and a leak list pick out. */
#ifndef HEAPTUI_ANALYSIS_RULES_H
#define HEAPTUI_ANALYSIS_RULES_H

#include "input/leak_list.h"
#include "query/filter.h"

/* Unchanging and shared. */
typedef struct {
    char *kind, *text;
    Filter *filter;
} Rule;

/* An error's column counts from the start of `text`. */
Rule *rule_new(const char *kind, const char *text, GError **error);
Rule *rule_ref(Rule *rule);
void rule_unref(Rule *rule);

#define NO_RULE UINT32_MAX
#define NO_ENTRY UINT32_MAX

typedef struct {
    Object object;
    uint32_t rule;  /* the first that matches; for an object that is only listed, the first that is about its
                       class */
    uint32_t entry; /* of the leak list, or NO_ENTRY */
    uint32_t matched; /* the rule really matches */
} Suspect;

typedef struct {
    GArray *suspects; /* reachable ones, by object */
    Bitset *leaked;
    Bitset *tested;  /* reachable objects that a rule could have matched */
    Bitset *flagged; /* have a rule's flag but not its base class */
    size_t unmatched_entries, objects_with_hash;
} Suspects;

/* Rules that need what the dump lacks are passed over. The list may be NULL. */
bool suspects_find(Suspects *found, const FilterScope *scope, const GPtrArray *rules, const LeakList *list,
                   Task *task, GError **error);

/* Fills in `flagged`. It reads every object, and nothing else waits for it. */
bool suspects_find_flagged(Suspects *found, const FilterScope *scope, const GPtrArray *rules, Task *task,
                           GError **error);

void suspects_clear(Suspects *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suspects, suspects_clear)

#endif
