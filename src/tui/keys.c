/* Turns a key or a click into the line of commands that it runs. */
#include "tui/actions.h"

enum { WHEEL_LINES = 3 };

static bool holds(Area area, const MEVENT *event)
{
    return event->y >= area.top && event->y < area.top + area.height && event->x >= area.left &&
           event->x < area.left + area.width;
}

/* A click on what is selected already enters it. */
static const char *line_for_mouse(Place *place, const MEVENT *event)
{
    for (PaneId id = 0; id < PANES; id++) {
        Pane *pane = &place->panes[id];
        if (!pane->listing || !holds(pane->area, event))
            continue;
        bool was_focused = place->focus == id;
        place->focus = id;
        if (!(event->bstate & BUTTON1_PRESSED))
            pane_move(pane, event->bstate & BUTTON4_PRESSED ? -WHEEL_LINES : WHEEL_LINES);
        else if (pane_click(pane, event->y - pane->area.top, event->x - pane->area.left) && was_focused)
            return "enter";
    }
    return NULL;
}

/* The tab that a digit or a click chooses, or 0. */
static int tab_of(const Explorer *explorer, Key key)
{
    for (int tab = 1; tab <= TABS; tab++)
        if (key.code == KEY_MOUSE
                ? (key.mouse.bstate & BUTTON1_PRESSED) && holds(explorer->tabs[tab], &key.mouse)
                : key.code == '0' + tab)
            return tab;
    return 0;
}

void keys_press(Explorer *explorer, Key key)
{
    status_clear(explorer);
    explorer->session->task->cancelled = false;
    int tab = tab_of(explorer, key), code = tab ? '0' + tab : key.code;
    const char *line = code == KEY_MOUSE ? line_for_mouse(explorer_place(explorer), &key.mouse)
                                         : bound_command(explorer->bindings, terminal_key_name(code));
    g_autoptr(GError) error = NULL;
    if (!line && code == CONTROL('c'))
        status_say(explorer, "Type Q or :quit to quit.");
    else if (line && !(tab && places_revisit(explorer, line)) &&
             !explorer_run_line(explorer, line, JOB_WAITED_FOR, &error))
        status_complain(explorer, error);
}

/* The key's commands if there is just one; else NULL. */
static GPtrArray *lone_call(const Explorer *explorer, int code)
{
    const char *line = bound_command(explorer->bindings, terminal_key_name(code));
    g_autoptr(GPtrArray) calls = line ? line_parse(line, false, NULL) : NULL;
    return calls && calls->len == 1 ? g_steal_pointer(&calls) : NULL;
}

bool keys_would_quit(Explorer *explorer, int code)
{
    g_autoptr(GPtrArray) calls = lone_call(explorer, code);
    const CommandCall *call = calls ? calls->pdata[0] : NULL;
    return call && (call->command->action == ACTION_QUIT ||
                    (call->command->action == ACTION_CLOSE && !explorer_place(explorer)));
}

bool keys_move_cursor(Explorer *explorer)
{
    unsigned handled = 0;
    for (; handled < explorer->keys->len; handled++) {
        g_autoptr(GPtrArray) calls = lone_call(explorer, g_array_index(explorer->keys, Key, handled).code);
        const CommandCall *call = calls ? calls->pdata[0] : NULL;
        if (!call || call->command->action != ACTION_MOVE || !action_move(explorer, call, NULL))
            break;
    }
    g_array_remove_range(explorer->keys, 0, handled);
    return handled > 0;
}
