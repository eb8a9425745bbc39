AC_PREREQ([2.69])
AC_INIT([ranktrace], [0.1.0])
AC_CONFIG_SRCDIR([src/common/settings.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors, for developers])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AM_CONDITIONAL([NATIVE], [test "$cross_compiling" = no])

RANKTRACE_MPI
RANKTRACE_OTF2
RANKTRACE_PAPI

RANKTRACE_TRY([], [-ldw -lelf], [#include <elfutils/libdwfl.h>], [dwfl_end(0);],
  [libdw], [libdw-dev])
AC_DEFINE([HAVE_DECL_BASENAME], [1], [Keeps libiberty from declaring its own.])
RANKTRACE_TRY([], [-liberty], [
#include <libiberty/demangle.h>], [return !cplus_demangle("", 0);], [libiberty], [libiberty-dev])
RANKTRACE_TRY([], [], [#include <libunwind.h>], [], [libunwind], [libunwind-dev])
RANKTRACE_TRY([], [-ljansson], [#include <jansson.h>], [return !json_object();],
  [Jansson], [libjansson-dev])
RANKTRACE_TRY([], [], [#include <uthash.h>], [], [uthash], [uthash-dev])
RANKTRACE_OMPT

AC_CONFIG_FILES([Makefile src/api/ranktrace.pc tests/build.env])
AC_OUTPUT
