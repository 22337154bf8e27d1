/* What the name of a Java class or field tells, in any format. */
#ifndef HEAPTUI_FORMATS_JAVA_NAMES_H
#define HEAPTUI_FORMATS_JAVA_NAMES_H

#include "heap/model.h"

/* Takes the name of a class, or a longer one that starts with it. */
Origin java_origin(const char *class);

bool java_is_lambda(const char *class);

/* A field that the compiler made to hold a captured variable, and that no code can clear. */
bool java_is_captured(const char *class, const char *field);

#endif
