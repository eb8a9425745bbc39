MPI_FAMILIES = collective comm datatype environment io p2p request rma
TRACER_MPI_FILES = \
	src/tracer/mpi/call.c src/tracer/mpi/call.h \
	src/tracer/mpi/collective.c \
	src/tracer/mpi/comm.c src/tracer/mpi/comm.h \
	src/tracer/mpi/datatype.c src/tracer/mpi/datatype.h \
	src/tracer/mpi/environment.c src/tracer/mpi/environment.h \
	src/tracer/mpi/fortran.c src/tracer/mpi/fortran.h \
	src/tracer/mpi/io.c \
	src/tracer/mpi/library.c src/tracer/mpi/library.h \
	src/tracer/mpi/p2p.c \
	src/tracer/mpi/plain.c \
	src/tracer/mpi/request.c \
	src/tracer/mpi/rma.c \
	src/tracer/mpi/status.h

MPI_GENERATOR = src/tracer/mpi/generate.awk src/tracer/mpi/calls.tab
EXTRA_DIST += $(MPI_GENERATOR)
BUILT_SOURCES += $(patsubst %,src/tracer/mpi/%.inc,$(MPI_FAMILIES) fortran plain types)
CLEANFILES += src/tracer/mpi/mpi.i

src/tracer/mpi/mpi.i: config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <mpi.h>' | \
		$(CC) $(CPPFLAGS) $(MPI_CFLAGS) -E -P -dD -x c - -o $@

src/tracer/mpi/%.inc: $(MPI_GENERATOR) src/tracer/mpi/mpi.i
	$(AM_V_GEN)$(AWK) -v part=$* -f $^ >$@.new && mv $@.new $@
