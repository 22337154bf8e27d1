#ifndef HEAPTUI_FORMATS_PERFETTO_DEMANGLE_H
#define HEAPTUI_FORMATS_PERFETTO_DEMANGLE_H

/* A C++ symbol as the source spells it. Any other name comes back as it is, and so does one that would take
 * too long to work out. Free the result. */
char *demangle_symbol(const char *name);

#endif
