/* The lines typed at the prompt, kept one to a line, oldest first, in a file that only the user can read. */
#ifndef HEAPTUI_TUI_HISTORY_H
#define HEAPTUI_TUI_HISTORY_H

enum { HISTORY_LINES = 2000 };

/* NULL-ended; free them with g_strfreev. */
char **history_file_read(void);

/* Keeps what other explorers have added meanwhile. A history that cannot be kept is no error. */
void history_file_add(const char *line);

#endif
