# `make check TESTS_TO_RUN='mpi cli'` runs only tests/mpi.bats and tests/cli.bats.
check-local: all
	TEST_BUILD=$(abs_top_builddir) $(srcdir)/tests/run $(TESTS_TO_RUN)

EXTRA_DIST += tests/run tests/programs tests/samples $(wildcard $(srcdir)/tests/*.bats $(srcdir)/tests/*.bash)

UNIT_LIBS = $(TOOL_LIBS) -lcmocka

check_PROGRAMS += tests/unit/settings_test tests/unit/journal_test
tests_unit_journal_test_LDADD = $(UNIT_LIBS)
tests_unit_settings_test_LDADD = $(UNIT_LIBS)
EXTRA_DIST += tests/unit/unit.h

EXTRA_PROGRAMS += tests/fuzz/journal
tests_fuzz_journal_LDADD = $(TOOL_LIBS)
tests_fuzz_journal_LDFLAGS = -fsanitize=fuzzer

# All that the tests run but the libraries.
tools: $(BUILT_SOURCES)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) $(bin_PROGRAMS) $(check_PROGRAMS) $(check_DATA)
.PHONY: tools
