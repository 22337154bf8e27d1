/* Writes small .heapsnapshot files. Types and names are given as the file has them; names may hold escapes.
 */
#ifndef HEAPTUI_TESTS_SNAPSHOT_WRITER_H
#define HEAPTUI_TESTS_SNAPSHOT_WRITER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct SnapshotWriter SnapshotWriter;

/* Node 0 is the root. */
SnapshotWriter *snapshot_writer_new(bool ark);

/* Returns the node's number. Its id is twice that plus one, or 0 for what Ark's translator makes up. */
unsigned snapshot_node(SnapshotWriter *writer, const char *type, const char *name, uint64_t size);
unsigned snapshot_made_up(SnapshotWriter *writer, const char *type, const char *name);

static inline uint64_t snapshot_node_id(unsigned node)
{
    return 2 * (uint64_t)node + 1;
}

/* The last field: in Ark the native size, and in V8 the detachedness. */
void snapshot_set_last_field(SnapshotWriter *writer, unsigned node, uint64_t value);
void snapshot_locate(SnapshotWriter *writer, unsigned node, unsigned line);

void snapshot_edge(SnapshotWriter *writer, unsigned from, const char *type, const char *name, unsigned to);
void snapshot_slot(SnapshotWriter *writer, unsigned from, const char *type, unsigned index, unsigned to);

/* Frees the writer. */
GString *snapshot_writer_finish(SnapshotWriter *writer);

/* A page with two Dialogs, of which one has left the document; a Map, a WeakMap, a closure and a rope. */
GString *snapshot_sample_v8(void);

/* An app whose destroyed Pages are held by an array, a Map, a bound function and an out-of-line property:
 * four leaks. A fifth Page is live, and a WeakMap has it as a key. */
GString *snapshot_sample_ark(bool translated);

#endif
