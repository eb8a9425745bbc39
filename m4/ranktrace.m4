# RANKTRACE_MISSING(WHAT, PACKAGE, [HINT])
AC_DEFUN([RANKTRACE_MISSING],
  [AC_MSG_ERROR([$1 was not found. Install it (Debian: apt install $2)$3.])])

# RANKTRACE_TRY(CFLAGS, LIBS, HEADERS, CALL, WHAT, PACKAGE, [HINT])
# Stops unless a program that makes CALL builds with the given flags.
AC_DEFUN([RANKTRACE_TRY], [
  AC_MSG_CHECKING([for $5])
  ranktrace_CPPFLAGS=$CPPFLAGS ranktrace_LIBS=$LIBS
  CPPFLAGS="$CPPFLAGS $1" LIBS="$2 $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([$3], [$4])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     RANKTRACE_MISSING([$5], [$6], [$7])])
  CPPFLAGS=$ranktrace_CPPFLAGS LIBS=$ranktrace_LIBS
])

# Sets MPICC, MPI_CFLAGS and MPI_NAME, and the launcher and compilers that belong to MPICC.
# Nothing that is installed links to MPI, so only the include path is taken from the wrapper.
AC_DEFUN([RANKTRACE_MPI], [
  AC_ARG_VAR([MPICC], [the MPI C compiler wrapper whose mpi.h is traced])
  AC_CHECK_PROGS([MPICC], [mpicc])
  AS_IF([test -z "$MPICC" || ! ranktrace_show=`$MPICC -show 2>/dev/null`],
    [RANKTRACE_MISSING([MPI], [libopenmpi-dev], [, or name its compiler with MPICC=])])
  for ranktrace_word in $ranktrace_show; do
    AS_CASE([$ranktrace_word], [-I/usr/include], [], [-I*],
      [MPI_CFLAGS="$MPI_CFLAGS -isystem ${ranktrace_word@%:@-I}"])
  done
  RANKTRACE_TRY([$MPI_CFLAGS], [], [@%:@include <mpi.h>], [return MPI_SUCCESS;],
    [mpi.h], [libopenmpi-dev], [, or name its compiler with MPICC=])
  MPI_NAME=`printf '%s\n' '@%:@include <mpi.h>' '@%:@if defined OPEN_MPI' \
    'found: Open_MPI OMPI_MAJOR_VERSION OMPI_MINOR_VERSION OMPI_RELEASE_VERSION' \
    '@%:@elif defined MPICH_VERSION' 'found: "MPICH" MPICH_VERSION' '@%:@endif' |
    $CC $CPPFLAGS $MPI_CFLAGS -E -P -x c - | sed -n 's/^found: //p' |
    sed 's/"//g; s/ /./g; s/\./ /; s/_/ /'`
  AS_IF([test -z "$MPI_NAME"],
    [AC_MSG_ERROR([$MPICC is neither Open MPI nor a descendant of MPICH. Name one with MPICC=.])])
  AC_DEFINE_UNQUOTED([BUILT_FOR_MPI], ["$MPI_NAME"], [The MPI whose mpi.h was wrapped.])
  AC_ARG_VAR([MPIRUN], [the MPI launcher, for tests and benchmarks])
  AC_ARG_VAR([MPICXX], [the MPI C++ compiler wrapper, for tests])
  AC_ARG_VAR([MPIFC], [the MPI Fortran compiler wrapper, for tests and benchmarks])
  : ${MPIRUN:=`echo "$MPICC" | sed 's/\(.*\)mpicc/\1mpirun/'`}
  : ${MPICXX:=`echo "$MPICC" | sed 's/\(.*\)mpicc/\1mpicxx/'`}
  : ${MPIFC:=`echo "$MPICC" | sed 's/\(.*\)mpicc/\1mpif90/'`}
  AC_SUBST([MPI_CFLAGS])
  AC_SUBST([MPI_NAME])
])

# Sets OTF2_CFLAGS and OTF2_LIBS.
AC_DEFUN([RANKTRACE_OTF2], [
  AC_ARG_WITH([otf2], [AS_HELP_STRING([--with-otf2=PREFIX], [where OTF2 3 is installed])])
  AS_CASE([$with_otf2],
    [no], [AC_MSG_ERROR([ranktrace cannot be built without OTF2.])],
    [yes | ""], [AC_PATH_PROG([OTF2_CONFIG], [otf2-config], [false])],
    [OTF2_CONFIG=$with_otf2/bin/otf2-config])
  AS_IF([OTF2_CFLAGS=`$OTF2_CONFIG --cflags 2>/dev/null`],
    [OTF2_LIBS="`$OTF2_CONFIG --ldflags` `$OTF2_CONFIG --libs`"],
    [RANKTRACE_MISSING([OTF2], [libotf2-trace-dev], [, or give --with-otf2=PREFIX])])
  RANKTRACE_TRY([$OTF2_CFLAGS], [$OTF2_LIBS], [@%:@include <otf2/otf2.h>],
    [return OTF2_GlobalDefWriter_WriteInterComm(0, 0, 0, 0, 0, 0, 0);],
    [OTF2 3], [libotf2-trace-dev], [, or give --with-otf2=PREFIX])
  AC_SUBST([OTF2_CFLAGS])
  AC_SUBST([OTF2_LIBS])
])
