/* A mangled name can refer back to its own parts, so a few hundred bytes may stand for a tree of any size.
 * libiberty bounds its recursion, but neither its time nor its output; each of its steps is bounded here. */
#include "formats/perfetto/demangle.h"

#include <glib.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares its own */
#include <libiberty/demangle.h>

enum { LONGEST_MANGLED = 1024, LONGEST_DEMANGLED = 16384, MOST_NODES = 8192, MOST_GUESSES = 6 };
enum { OPTIONS = DMGL_PARAMS | DMGL_ANSI };

/* In a conversion operator, the parser reads twice whatever follows a template parameter as its arguments. */
static bool parses_quickly(const char *name)
{
    size_t guesses = 0;
    for (const char *at = strstr(name, "cv"); at && (at = strchr(at + 1, 'T'));)
        guesses += g_str_has_prefix(at + 1 + strspn(at + 1, "0123456789"), "_I");
    return guesses <= MOST_GUESSES;
}

/* Counts shared nodes each time they are met. Which kinds of node have children varies between releases, so
 * any word that points at a node of the same block is taken for one. */
static bool is_small(const struct demangle_component *tree, void *block)
{
    size_t block_size = malloc_usable_size(block) / sizeof *tree * sizeof *tree, count = 0;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (void *)tree);
    while (pending->len > 0 && ++count <= MOST_NODES) {
        const struct demangle_component *node = g_ptr_array_remove_index(pending, pending->len - 1);
        struct demangle_component *children[] = {node->u.s_binary.left, node->u.s_binary.right};
        for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
            uintptr_t offset = (uintptr_t)children[i] - (uintptr_t)block;
            if (offset < block_size && offset % sizeof *tree == 0)
                g_ptr_array_add(pending, children[i]);
        }
    }
    return count <= MOST_NODES;
}

typedef struct {
    GString *text;
    jmp_buf too_long;
} Output;

/* The printer allocates nothing, so jumping out of it is safe. */
static void append_output(const char *text, size_t length, void *context)
{
    Output *output = context;
    g_string_append_len(output->text, text, (gssize)length);
    if (output->text->len > LONGEST_DEMANGLED)
        longjmp(output->too_long, 1);
}

static bool print_tree(struct demangle_component *tree, GString *text)
{
    Output output = {.text = text};
    if (setjmp(output.too_long))
        return false;
    return cplus_demangle_print_callback(OPTIONS, tree, append_output, &output);
}

char *demangle_symbol(const char *name)
{
    if (!g_str_has_prefix(name, "_Z") || strlen(name) > LONGEST_MANGLED || !parses_quickly(name))
        return g_strdup(name);
    void *block = NULL;
    struct demangle_component *tree = cplus_demangle_v3_components(name, OPTIONS, &block);
    GString *text = g_string_new(NULL);
    if (!tree || !is_small(tree, block) || !print_tree(tree, text))
        g_string_assign(text, name);
    free(block);
    return g_string_free(text, false);
}
