bin_PROGRAMS += bin/ranktrace
bin_ranktrace_SOURCES = \
	src/cli/commands.h \
	src/cli/main.c \
	src/cli/options.c src/cli/options.h \
	src/cli/check.c \
	src/cli/counters.c \
	src/cli/export.c \
	src/cli/merge.c \
	src/cli/report.c \
	src/cli/run.c \
	src/cli/translate.c \
	src/cli/view.c \
	$(CLI_RUN_FILES) $(CLI_ANALYSIS_FILES)
bin_ranktrace_LDADD = $(TOOL_LIBS)
