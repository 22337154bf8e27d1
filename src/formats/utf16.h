/* UTF-16, in which most runtimes keep their strings, as UTF-8. */
#ifndef HEAPTUI_FORMATS_UTF16_H
#define HEAPTUI_FORMATS_UTF16_H

#include <glib.h>
#include <stdbool.h>

enum { UTF16_REPLACEMENT = 0xfffd };

static inline bool utf16_starts_pair(gunichar unit)
{
    return (unit & 0xfc00) == 0xd800;
}

/* Appends the character that starts with `unit`, and returns how many of the two units it took. A surrogate
 * without its partner becomes U+FFFD. */
static inline unsigned utf16_append(GString *out, gunichar unit, gunichar next)
{
    bool paired = utf16_starts_pair(unit) && (next & 0xfc00) == 0xdc00;
    if (paired)
        g_string_append_unichar(out, 0x10000 + ((unit & 0x3ff) << 10) + (next & 0x3ff));
    else
        g_string_append_unichar(out, (unit & 0xf800) == 0xd800 ? UTF16_REPLACEMENT : unit);
    return paired ? 2 : 1;
}

#endif
