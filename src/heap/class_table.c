#include "heap/class_table.h"

#include "base/pages.h"

enum { NAME_BYTES_FOR_CHAIN = 4, LONGEST_CHAIN = 6 };

G_STATIC_ASSERT(sizeof(Class) == 32); /* no padding, since classes are compared as bytes */

static ClassMap map_new(void)
{
    return (ClassMap){interner_new(), g_array_new(false, false, sizeof(ClassId))};
}

static void map_clear(ClassMap *map)
{
    interner_free(map->keys);
    g_array_unref(map->numbers);
}

/* The number that the key has; a new key gets `fresh`. */
static ClassId map_number(ClassMap *map, const Class *key, ClassId fresh)
{
    size_t position = interner_add(map->keys, key, sizeof *key, 0) / sizeof *key;
    if (position == map->numbers->len)
        g_array_append_val(map->numbers, fresh);
    return g_array_index(map->numbers, ClassId, position);
}

ClassTable *class_table_new(void)
{
    return g_memdup2(&(ClassTable){.crowded = map_new(), .crowded_looks = map_new()}, sizeof(ClassTable));
}

void class_table_free(ClassTable *table)
{
    pages_free(table->classes);
    pages_free(table->merged);
    pages_free(table->earlier);
    pages_free(table->chains);
    map_clear(&table->crowded);
    map_clear(&table->crowded_looks);
    g_free(table);
}

static void make_room(ClassTable *table, size_t chain)
{
    if (chain >= table->chain_count)
        table->chains = pages_resize(table->chains, table->chain_count = 2 * chain + 1, sizeof(ClassId));
    if (table->count < table->room)
        return;
    table->room = 2 * table->room + 64;
    table->classes = pages_resize(table->classes, table->room, sizeof(Class));
    table->merged = pages_resize(table->merged, table->room, sizeof(ClassId));
    table->earlier = pages_resize(table->earlier, table->room, sizeof(ClassId));
}

static Class look_of(const Class *class)
{
    return (Class){class->name, class->file, class->package, .line = class->line, .role = titled_role(class)};
}

static bool are_equal(Class left, Class right)
{
    return memcmp(&left, &right, sizeof left) == 0;
}

ClassId class_table_add(ClassTable *table, const Class *class)
{
    size_t chain = class->name / NAME_BYTES_FOR_CHAIN, length = 0;
    make_room(table, chain);
    Class look = look_of(class);
    ClassId fresh = (ClassId)table->count, merged = fresh;
    for (ClassId link = table->chains[chain]; link; link = table->earlier[link - 1], length++) {
        if (are_equal(table->classes[link - 1], *class))
            return link - 1;
        if (are_equal(look_of(&table->classes[link - 1]), look))
            merged = link - 1;
    }
    if (length < LONGEST_CHAIN) {
        table->earlier[fresh] = table->chains[chain];
        table->chains[chain] = fresh + 1;
    } else {
        ClassId known = map_number(&table->crowded, class, fresh);
        if (known != fresh)
            return known;
        merged = map_number(&table->crowded_looks, &look, merged);
    }
    table->classes[fresh] = *class;
    table->merged[fresh] = merged;
    return (ClassId)table->count++;
}
