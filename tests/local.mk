# `make check TESTS_TO_RUN='mpi cli'` runs only tests/mpi.bats and tests/cli.bats.
check-local: all
	TEST_BUILD=$(abs_top_builddir) $(srcdir)/tests/run $(TESTS_TO_RUN)

EXTRA_DIST += tests/run tests/helpers.bash tests/programs $(wildcard $(srcdir)/tests/*.bats)

UNIT_LIBS = $(TOOL_LIBS) -lcmocka

check_PROGRAMS += tests/unit/settings_test
tests_unit_settings_test_LDADD = $(UNIT_LIBS)
EXTRA_DIST += tests/unit/unit.h
