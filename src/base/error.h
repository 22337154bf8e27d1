/* Errors are GErrors whose message names the cause in one line. Whoever knows the file's name prefixes it. */
#ifndef HEAPTUI_BASE_ERROR_H
#define HEAPTUI_BASE_ERROR_H

#include <errno.h>
#include <glib.h>
#include <stdbool.h>

typedef enum { ERROR_FAILED, ERROR_CANCELLED } ErrorCode;

GQuark error_domain(void);

void error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets the error and yields false, for `return failure(error, ...)`. */
#define failure(error, ...) (error_set(error, __VA_ARGS__), error_false())

static inline bool error_false(void)
{
    return false;
}

/* Fails with "SUBJECT: " and the text of errno. */
#define failure_errno(error, subject) failure(error, "%s: %s", subject, g_strerror(errno))

/* A mistake at a column, from 1, of a line that the user typed. The message leaves the column out. */
void error_set_at(GError **error, size_t column, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* 0 for an error that has none. */
size_t error_column(const GError *error);

bool error_is_cancellation(const GError *error);

#endif
