noinst_LIBRARIES += libanalysis.a
libanalysis_a_SOURCES = \
	src/analysis/event.h \
	src/analysis/pass.h \
	src/analysis/pool.h \
	src/analysis/spool.c src/analysis/spool.h \
	src/analysis/table.c src/analysis/table.h \
	src/analysis/trace.c src/analysis/trace.h \
	src/analysis/words.c src/analysis/words.h \
	src/analysis/read/decode.c \
	src/analysis/read/definitions.c \
	src/analysis/read/read.h \
	src/analysis/read/sources.c \
	src/analysis/replay/calls.c \
	src/analysis/replay/collectives.c \
	src/analysis/replay/counters.c \
	src/analysis/replay/locks.c \
	src/analysis/replay/members.c \
	src/analysis/replay/messages.c \
	src/analysis/replay/pass.c \
	src/analysis/replay/replay.h \
	src/analysis/replay/requests.c \
	src/analysis/replay/threads.c
CLI_ANALYSIS_FILES = \
	src/cli/summary.c src/cli/summary.h \
	src/cli/traces.c src/cli/traces.h

check_PROGRAMS += tests/unit/write_trace
tests_unit_write_trace_LDADD = $(TOOL_LIBS)
EXTRA_DIST += tests/traces.bash
