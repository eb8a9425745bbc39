execlib_PROGRAMS += lib/libranktrace.so
lib_libranktrace_so_SOURCES = \
	src/tracer/arena.c src/tracer/arena.h \
	src/tracer/counters.c src/tracer/counters.h \
	src/tracer/facts.c src/tracer/facts.h \
	src/tracer/filter.c src/tracer/filter.h \
	src/tracer/handover.c src/tracer/handover.h \
	src/tracer/lock.h \
	src/tracer/modules.c src/tracer/modules.h \
	src/tracer/next.c src/tracer/next.h \
	src/tracer/polls.c src/tracer/polls.h \
	src/tracer/probe.c src/tracer/probe.h \
	src/tracer/process.c src/tracer/process.h \
	src/tracer/regions.c src/tracer/regions.h \
	src/tracer/run.c src/tracer/run.h \
	src/tracer/thread.c src/tracer/thread.h \
	$(TRACER_COUNTER_FILES) $(TRACER_THREAD_FILES) $(TRACER_MPI_FILES)
# Vectorised, a probe would load as a pair what was just stored word by word, which stalls.
lib_libranktrace_so_CFLAGS = $(AM_CFLAGS) -fno-tree-slp-vectorize
# It links to the C library alone: every process of a job loads it, shells too.
lib_libranktrace_so_LDFLAGS = $(AS_SHARED_OBJECT) -Wl,-z,now
lib_libranktrace_so_LDADD = libhwc.a libcommon.a -ldl

include src/tracer/mpi/local.mk
include src/tracer/threads/local.mk
