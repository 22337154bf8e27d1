AC_INIT([heaptui], [0.1.0])
AC_CONFIG_SRCDIR([src/heap/heap.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_SIZEOF([void *])
AS_IF([test "$ac_cv_sizeof_void_p" -lt 8], [AC_MSG_ERROR([heaptui maps whole dumps, and needs a 64-bit system])])

AC_ARG_ENABLE([static-binary], [AS_HELP_STRING([--enable-static-binary], [link every library into the program])])
modules="glib-2.0 >= 2.68 ncursesw libedit libpcre2-8 jansson libxxhash >= 0.8 libarchive zlib libzstd nettle"
PKG_CHECK_MODULES([DEPS], [$modules])
AS_IF([test "$enable_static_binary" = yes], [
  dnl libarchive lists libxml2, which only its xar reader needs. That reader is never linked.
  DEPS_LIBS="-static -Wl,--start-group $($PKG_CONFIG --static --libs $modules | sed 's/ -lxml2//') -lmd -Wl,--end-group"
])
AC_SEARCH_LIBS([floor], [m])
AC_SEARCH_LIBS([cplus_demangle], [iberty], [], [AC_MSG_ERROR([libiberty is needed to demangle C++ names])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AM_CONDITIONAL([CAN_RUN_PROGRAM], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
