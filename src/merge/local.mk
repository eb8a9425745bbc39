noinst_LIBRARIES += libmerge.a
libmerge_a_SOURCES = \
	src/merge/catalogue.c src/merge/catalogue.h \
	src/merge/clock_bounds.c src/merge/clock_bounds.h \
	src/merge/clock_extract.c \
	src/merge/clock_fit.c src/merge/clock_fit.h \
	src/merge/clock_map.c src/merge/clock_map.h \
	src/merge/clock_match.c \
	src/merge/clock_solver.c src/merge/clock_solver.h \
	src/merge/clocks.c \
	src/merge/communicators.c src/merge/communicators.h \
	src/merge/definitions.c src/merge/definitions.h \
	src/merge/definitions_read.c \
	src/merge/definitions_write.c \
	src/merge/file_moves.c src/merge/file_moves.h \
	src/merge/findings.c src/merge/findings.h \
	src/merge/job.c src/merge/job.h \
	src/merge/load.c \
	src/merge/mailbox.c src/merge/mailbox.h \
	src/merge/merge.c src/merge/merge.h \
	src/merge/merge_run.c src/merge/merge_run.h \
	src/merge/moments.c src/merge/moments.h \
	src/merge/packet.c src/merge/packet.h \
	src/merge/places.c src/merge/places.h \
	src/merge/recover.c \
	src/merge/roster.c \
	src/merge/run_folder.c src/merge/run_folder.h \
	src/merge/second_writer.c src/merge/second_writer.h \
	src/merge/staging.c \
	src/merge/team.c src/merge/team.h \
	src/merge/unify.c \
	src/merge/write.c

# Tests and benchmarks.
check_PROGRAMS += tests/unit/clock_fit_test
tests_unit_clock_fit_test_LDADD = $(UNIT_LIBS)
check_PROGRAMS += tests/unit/write_every_definition
tests_unit_write_every_definition_LDADD = $(TOOL_LIBS)
check_PROGRAMS += bench/synthesise_ranks
bench_synthesise_ranks_LDADD = $(TOOL_LIBS)
bench: bench/synthesise_ranks
EXTRA_DIST += tests/merging.bash
