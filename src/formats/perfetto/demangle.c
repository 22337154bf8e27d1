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

typedef struct demangle_component Node;

typedef struct {
    Node *nodes[2];
} Children;

static Children children_of(const Node *node)
{
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return (Children){0};
    case DEMANGLE_COMPONENT_CTOR:
        return (Children){{node->u.s_ctor.name}};
    case DEMANGLE_COMPONENT_DTOR:
        return (Children){{node->u.s_dtor.name}};
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
        return (Children){{node->u.s_extended_operator.name}};
    case DEMANGLE_COMPONENT_FIXED_TYPE:
        return (Children){{node->u.s_fixed.length}};
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
        return (Children){{node->u.s_unary_num.sub}};
    default:
        return (Children){{node->u.s_binary.left, node->u.s_binary.right}};
    }
}

/* Counts shared nodes each time they are met. Releases add kinds of leaf, so a child counts only if it lies
 * in the tree's block. */
static bool is_small(Node *tree, void *block)
{
    size_t block_size = malloc_usable_size(block) / sizeof(Node) * sizeof(Node), count = 0;
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, tree);
    while (pending->len > 0 && ++count <= MOST_NODES) {
        Children children = children_of(g_ptr_array_remove_index(pending, pending->len - 1));
        for (size_t i = 0; i < G_N_ELEMENTS(children.nodes); i++) {
            uintptr_t offset = (uintptr_t)children.nodes[i] - (uintptr_t)block;
            if (offset < block_size && offset % sizeof(Node) == 0)
                g_ptr_array_add(pending, children.nodes[i]);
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

/* Prints the tree if there is one, and else the name. */
static bool print(const char *name, Node *tree, GString *text)
{
    Output output = {.text = text};
    if (setjmp(output.too_long))
        return false;
    return tree ? cplus_demangle_print_callback(OPTIONS, tree, append_output, &output)
                : cplus_demangle_v3_callback(name, OPTIONS, append_output, &output);
}

/* To expand a parameter pack, the printer searches a whole subtree before it prints any of it. */
static bool print_in_bounds(const char *name, GString *text)
{
    if (!strstr(name, "Dp") && !strstr(name, "sp") && !strstr(name, "sZ") && !strstr(name, "sP"))
        return print(name, NULL, text);
    void *block = NULL;
    Node *tree = cplus_demangle_v3_components(name, OPTIONS, &block);
    bool printed = tree && is_small(tree, block) && print(name, tree, text);
    free(block);
    return printed;
}

char *demangle_symbol(const char *name)
{
    GString *text = g_string_new(NULL);
    if (!g_str_has_prefix(name, "_Z") || strlen(name) > LONGEST_MANGLED || !parses_quickly(name) ||
        !print_in_bounds(name, text))
        g_string_assign(text, name);
    return g_string_free(text, false);
}
