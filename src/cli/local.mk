bin_PROGRAMS += bin/ranktrace
bin_ranktrace_SOURCES = \
	src/cli/commands.h \
	src/cli/main.c \
	src/cli/options.c src/cli/options.h \
	src/cli/output_file.c src/cli/output_file.h \
	src/cli/part.c src/cli/part.h \
	src/cli/run_child.c src/cli/run_child.h \
	src/cli/run_environment.c src/cli/run_environment.h \
	src/cli/run_ranks.c src/cli/run_ranks.h \
	src/cli/summary.c src/cli/summary.h \
	src/cli/traces.c src/cli/traces.h \
	src/cli/check.c \
	src/cli/counters.c \
	src/cli/export.c \
	src/cli/merge.c \
	src/cli/report.c \
	src/cli/run.c \
	src/cli/translate.c \
	src/cli/view.c
bin_ranktrace_LDADD = $(TOOL_LIBS)
