/* What the name of a Java class or field tells, in any format. */
#ifndef HEAPTUI_FORMATS_JAVA_NAMES_H
#define HEAPTUI_FORMATS_JAVA_NAMES_H

#include "heap/model.h"

/* In the order of HPROF's type numbers. */
enum { JAVA_PRIMITIVES = 8 };
extern const char *const java_primitives[JAVA_PRIMITIVES];

/* The name's position, from 1, in a list of names with a space between them; 0 if it is not there. */
unsigned java_listed(const char *list, const char *name);

/* Takes the name of a class, or a longer one that starts with it. */
Origin java_origin(const char *class);

bool java_is_lambda(const char *class);

/* Its instances, and those of its subclasses, are always rightly alive. */
bool java_is_lasting(const char *class);

/* A field that the compiler made to hold a captured variable, and that no code can clear. */
bool java_is_captured(const char *class, const char *field);

#endif
