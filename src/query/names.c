#include "query/names.h"

static Symbol unresolved(const Heap *heap, ClassId id)
{
    const Class *class = heap_class(heap, id);
    return (Symbol){heap_name(heap, class->name), heap_name(heap, class->file), class->line};
}

Names names_resolve(const Heap *heap, const Symbols *symbols)
{
    Names names = {heap, symbols, symbols ? g_new(Symbol, heap->class_count) : NULL, 0, 0};
    if (!symbols)
        return names;
    g_autofree const char **units = g_new(const char *, heap->class_count);
    g_autofree bool *mapped = g_new0(bool, heap->class_count);
    for (ClassId class = 0; class < heap->class_count; ++class) {
        names.resolved[class] = unresolved(heap, class);
        units[class] = heap_name(heap, heap_class(heap, class)->unit);
    }
    symbols_resolve_all(symbols, units, names.resolved, mapped, heap->class_count);
    for (ClassId class = 0; class < heap->class_count; ++class) {
        if (heap_class(heap, class)->origin != ORIGIN_APP)
            names.resolved[class] = unresolved(heap, class);
        names.mapped += *units[class] && mapped[class];
        names.mappable += *units[class] != '\0';
    }
    return names;
}

void names_release(Names *names)
{
    g_clear_pointer(&names->resolved, g_free);
}

Symbol names_symbol(const Names *names, ClassId class)
{
    return names->resolved ? names->resolved[MIN(class, names->heap->class_count - 1)]
                           : unresolved(names->heap, class);
}

void names_append_title(const Names *names, ClassId class, GString *out)
{
    Role role = titled_role(heap_class(names->heap, class));
    const char *name = names_symbol(names, class).name;
    /* A name such as Class<Foo> says it already. */
    g_string_append(out, role == ROLE_CLASS && !strchr(name, '<') ? "class "
                         : role == ROLE_MODULE                    ? "module "
                                                                  : "");
    g_string_append(out, name);
    g_string_append(out, role == ROLE_PROTOTYPE ? ".prototype" : role == ROLE_FUNCTION ? "()" : "");
}

int names_compare(const Heap *heap, ClassId left, ClassId right)
{
    const Class *a = heap_class(heap, left), *b = heap_class(heap, right);
    if (a->name != b->name)
        return strcmp(heap_name(heap, a->name), heap_name(heap, b->name));
    if (a->file != b->file)
        return strcmp(heap_name(heap, a->file), heap_name(heap, b->file));
    return titled_role(a) != titled_role(b) ? ORDER(titled_role(a), titled_role(b)) : ORDER(a->line, b->line);
}

const char *names_base(const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash && slash[1] ? slash + 1 : file;
}
