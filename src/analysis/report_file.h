/* A saved `leaks --format json`, read back as a baseline or for triage. Every schema ever written must stay
 * readable. */
#ifndef HEAPTUI_ANALYSIS_REPORT_FILE_H
#define HEAPTUI_ANALYSIS_REPORT_FILE_H

#include "base/error.h"

#include <jansson.h>

enum { JSON_SCHEMA = 1 };

/* Whether a file is meant as a report rather than a dump, by how it starts. */
bool report_file_recognise(const char *path);

/* The document, checked to have a verdict and clusters whose chains have signatures. Errors leave out the
 * path. */
json_t *report_file_read(const char *path, GError **error);

#endif
