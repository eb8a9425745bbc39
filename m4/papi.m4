# Sets PAPI_CFLAGS, PAPI_LIBS, HAVE_PAPI and PAPI_LIBRARY_PATH. The product loads PAPI at run time;
# only test programs link to it.
AC_DEFUN([RANKTRACE_PAPI], [
  AC_ARG_WITH([papi], [AS_HELP_STRING([--with-papi=PREFIX],
    [where PAPI is installed; --without-papi leaves only the os:: counters])])
  AS_IF([test "$with_papi" != no], [
    AS_CASE([$with_papi],
      [yes | ""], [PAPI_LIBS=-lpapi papi_library=`$CC -print-file-name=libpapi.so`],
      [PAPI_CFLAGS="-I$with_papi/include"
       PAPI_LIBS="-L$with_papi/lib -Wl,-rpath,$with_papi/lib -lpapi"
       papi_library=$with_papi/lib/libpapi.so])
    AS_IF([test -e "$papi_library"], [],
      [RANKTRACE_MISSING([PAPI], [libpapi-dev], [, or give --with-papi=PREFIX])])
    RANKTRACE_TRY([$PAPI_CFLAGS], [$PAPI_LIBS], [@%:@include <papi.h>],
      [return PAPI_is_initialized();], [PAPI], [libpapi-dev], [, or give --with-papi=PREFIX])
    papi_library=`readlink -f "$papi_library"`
    AC_DEFINE([HAVE_PAPI], [1], [Define to read counters through PAPI.])
    AC_DEFINE_UNQUOTED([PAPI_LIBRARY_PATH], ["$papi_library"], [The libpapi that configure found.])
  ])
  AM_CONDITIONAL([HAVE_PAPI], [test "$with_papi" != no])
  AC_SUBST([PAPI_CFLAGS])
  AC_SUBST([PAPI_LIBS])
])
