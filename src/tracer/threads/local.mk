API_REGION_FILES = src/api/regions.c src/common/user_calls.h
include_HEADERS += src/api/ranktrace.f90

libcommon_a_SOURCES += src/common/filter.c src/common/filter.h src/common/thread_records.h

TRACER_THREAD_FILES = \
	src/tracer/threads/functions.c \
	src/tracer/threads/gomp.c src/tracer/threads/gomp.h \
	src/tracer/threads/gomp_tasks.c \
	src/tracer/threads/hooks.h \
	src/tracer/threads/jumps.c \
	src/tracer/threads/late.c src/tracer/threads/late.h \
	src/tracer/threads/libc.c src/tracer/threads/libc.h \
	src/tracer/threads/lives.c \
	src/tracer/threads/loaded.c src/tracer/threads/loaded.h \
	src/tracer/threads/locks.c \
	src/tracer/threads/ompt.c \
	src/tracer/threads/openmp.c src/tracer/threads/openmp.h \
	src/tracer/threads/openmp_locks.c \
	src/tracer/threads/sampling.c \
	src/tracer/threads/scopes.c src/tracer/threads/scopes.h \
	src/tracer/threads/stack.c src/tracer/threads/stack.h \
	src/tracer/threads/user.c \
	src/tracer/threads/waits.c
lib_libranktrace_so_LDFLAGS += -Wl,--version-script=$(srcdir)/src/tracer/threads/versions.map
EXTRA_DIST += src/tracer/threads/versions.map

TRANSLATE_THREAD_FILES = \
	src/translate/threads/lives.c \
	src/translate/threads/locks.c \
	src/translate/threads/parts.h \
	src/translate/threads/rosters.c src/translate/threads/rosters.h \
	src/translate/threads/samples.c \
	src/translate/threads/scopes.c \
	src/translate/threads/teams.c \
	src/translate/threads/user.c

check_PROGRAMS += tests/unit/random_threads
tests_unit_random_threads_LDADD = libcommon.a -ldl
EXTRA_DIST += tests/threads.bash
