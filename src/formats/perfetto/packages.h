/* Which Android app a piece of code belongs to. */
#ifndef HEAPTUI_FORMATS_PERFETTO_PACKAGES_H
#define HEAPTUI_FORMATS_PERFETTO_PACKAGES_H

/* The package of the app that a path of code lies in, or NULL. */
char *package_of_location(const char *path);

#endif
