/* The terminal: taking it and giving it back, and its keys. There is one, so its state is this module's. */
#ifndef HEAPTUI_TUI_TERMINAL_H
#define HEAPTUI_TUI_TERMINAL_H

#include "base/error.h"

#include <curses.h>

#define CONTROL(letter) ((letter)&0x1f)
enum { KEY_ESCAPE = 27, KEY_RUBOUT = 127 };

/* A byte or one of curses' codes; for KEY_MOUSE, with the event. */
typedef struct {
    int code;
    MEVENT mouse;
} Key;

/* No other thread may have started yet: all must inherit the signal mask that this sets. */
bool terminal_start(GError **error);
void terminal_stop(void);

/* Whether only ASCII can be shown. */
bool terminal_ascii(void);

void terminal_set_mouse(bool on);

/* Sends what changed since the last time. The cursor is shown where drawing left it, or not at all. */
void terminal_show(bool cursor);

/* Has the next terminal_show send everything. */
void terminal_repaint(void);

typedef struct {
    bool readable, resized;
} Wakening;

/* Waits up to `milliseconds`, or with -1 for ever, for keys or for a descriptor to be readable, and appends
 * the keys. A resize or a return from suspension ends the wait too. Ends the program if the terminal is gone.
 */
Wakening terminal_wait(GArray *keys, int descriptor, int milliseconds);

/* As `bind` spells it, interned; NULL for a key that has no name. */
const char *terminal_key_name(int code);

/* Lends the terminal to a program until it ends. */
bool terminal_run(char **arguments, GError **error);

/* Puts text on the clipboard of the machine that the user sits at. */
void terminal_copy(const char *text);

#endif
