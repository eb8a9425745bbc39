noinst_LIBRARIES += libhwc.a
libhwc_a_SOURCES = \
	src/hwc/counters.c \
	src/hwc/descriptors.c src/hwc/descriptors.h \
	src/hwc/group.c \
	src/hwc/hwc.h \
	src/hwc/lock.h \
	src/hwc/names.c src/hwc/names.h \
	src/hwc/papi_library.h \
	src/hwc/plan.c \
	src/hwc/problem.c src/hwc/problem.h \
	src/hwc/source.h \
	src/hwc/source_kernel.c \
	src/hwc/source_os.c \
	src/hwc/source_sde.c \
	src/hwc/traits.c \
	src/hwc/watch.c
if HAVE_PAPI
libhwc_a_SOURCES += \
	src/hwc/imports.c src/hwc/imports.h \
	src/hwc/papi_events.c \
	src/hwc/papi_library.c \
	src/hwc/papi_private.h \
	src/hwc/papi_sets.c
else
libhwc_a_SOURCES += src/hwc/papi_absent.c
endif

API_COUNTER_FILES = src/api/counters.c src/api/counter_turns.h
TRACER_COUNTER_FILES = \
	src/tracer/counter_descriptors.c \
	src/tracer/counter_host.c src/tracer/counter_host.h \
	src/tracer/counter_journal.c src/tracer/counter_journal.h
TRANSLATE_COUNTER_FILES = \
	src/common/counter_records.h \
	src/translate/metric_shapes.c src/translate/metric_shapes.h

# The build tree gets a copy where an installation has it.
countergroupsdir = $(pkgdatadir)
countergroups_DATA = share/ranktrace/counter-groups
share/ranktrace/counter-groups: $(srcdir)/share/counter-groups
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
CLEANFILES += share/ranktrace/counter-groups
EXTRA_DIST += share/counter-groups

check_PROGRAMS += tests/unit/counters_test
tests_unit_counters_test_LDADD = $(UNIT_LIBS)
EXTRA_DIST += tests/counters.bash tests/papi.bash
