# Sets OMPT_CFLAGS and HAVE_OMPT where omp-tools.h is found. GCC has none, so Clang's is borrowed.
AC_DEFUN([RANKTRACE_OMPT], [
  AC_ARG_VAR([OMPT_INCLUDE], [the folder that holds omp-tools.h])
  : ${OMPT_INCLUDE:=`clang -print-file-name=include 2>/dev/null`}
  AC_MSG_CHECKING([for omp-tools.h])
  AS_IF([test -f "$OMPT_INCLUDE/omp-tools.h"],
    [AC_MSG_RESULT([$OMPT_INCLUDE])
     AC_SUBST([OMPT_CFLAGS], ["-idirafter $OMPT_INCLUDE"])
     AC_DEFINE([HAVE_OMPT], [1], [Define to trace LLVM's OpenMP runtime.])],
    [AC_MSG_RESULT([no; install clang and libomp-dev to trace LLVM's OpenMP runtime])])
  AM_CONDITIONAL([HAVE_OMPT], [test -n "$OMPT_CFLAGS"])
])
