noinst_LIBRARIES += libanalysis.a
libanalysis_a_SOURCES = \
	src/analysis/event.h \
	src/analysis/pass.h \
	src/analysis/pool.h \
	src/analysis/selection.h \
	src/analysis/spool.c src/analysis/spool.h \
	src/analysis/table.c src/analysis/table.h \
	src/analysis/trace.c src/analysis/trace.h \
	src/analysis/words.c src/analysis/words.h \
	src/analysis/export/chrome.c \
	src/analysis/export/csv.c \
	src/analysis/export/export.h \
	src/analysis/export/writer.c src/analysis/export/writer.h \
	src/analysis/page/items.c src/analysis/page/items.h \
	src/analysis/page/page.c src/analysis/page/page.h \
	src/analysis/page/timeline.c src/analysis/page/timeline.h \
	src/analysis/profile/path.c src/analysis/profile/path.h \
	src/analysis/profile/profile.c src/analysis/profile/profile.h \
	src/analysis/profile/stands.c src/analysis/profile/stands.h \
	src/analysis/read/damage.c \
	src/analysis/read/decode.c \
	src/analysis/read/definitions.c \
	src/analysis/read/pack.c \
	src/analysis/read/read.h \
	src/analysis/read/region_kinds.c \
	src/analysis/read/source.c src/analysis/read/source.h \
	src/analysis/read/sources.c src/analysis/read/sources.h \
	src/analysis/replay/calls.c \
	src/analysis/replay/collectives.c \
	src/analysis/replay/counters.c \
	src/analysis/replay/locks.c \
	src/analysis/replay/members.c \
	src/analysis/replay/messages.c \
	src/analysis/replay/pass.c \
	src/analysis/replay/replay.h \
	src/analysis/replay/requests.c \
	src/analysis/replay/threads.c \
	src/analysis/report/compare.c \
	src/analysis/report/counters.c \
	src/analysis/report/findings.c \
	src/analysis/report/layout.c src/analysis/report/layout.h \
	src/analysis/report/parts.h \
	src/analysis/report/phrases.c \
	src/analysis/report/ranks.c \
	src/analysis/report/regions.c \
	src/analysis/report/report.c src/analysis/report/report.h \
	src/analysis/report/tables.c \
	src/analysis/report/text.c \
	src/analysis/report/values.c \
	src/analysis/report/waits.c

check_PROGRAMS += tests/unit/write_trace
# The tests use the benchmark's generator too.
EXTRA_PROGRAMS += bench/halo_trace
check_DATA = bench/halo_trace$(EXEEXT)
tests_unit_write_trace_LDADD = $(TOOL_LIBS)
bench_halo_trace_LDADD = $(TOOL_LIBS)
EXTRA_DIST += tests/traces.bash tests/viewer package.json package-lock.json .npmrc eslint.config.js

# The viewer goes into the binary as one page. Its modules are joined in this order, without their
# imports, so no two may use the same name at their top level.
VIEWER_MODULES = \
	share/viewer/format.js \
	share/viewer/data.js \
	share/viewer/state.js \
	share/viewer/colours.js \
	share/viewer/layout.js \
	share/viewer/raster.js \
	share/viewer/arrows.js \
	share/viewer/draw.js \
	share/viewer/overview.js \
	share/viewer/details.js \
	share/viewer/search.js \
	share/viewer/panels.js \
	share/viewer/matrix.js \
	share/viewer/main.js
VIEWER_FILES = share/viewer/page.html share/viewer/style.css $(VIEWER_MODULES)
EXTRA_DIST += $(VIEWER_FILES)
CLEANFILES += src/analysis/page/viewer.inc

src/analysis/page/viewer.inc: $(VIEWER_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir) && cat share/viewer/page.html && \
		echo '<style>' && cat share/viewer/style.css && echo '</style><script type="module">' && \
		sed -e '/^import {$$/,/^}/d' -e '/^import /d' -e 's/^export //' $(VIEWER_MODULES) && \
		echo '</script>') >$@.html && \
		od -An -v -tu1 $@.html | sed 's/[0-9][0-9]*/&,/g' >$@ && rm $@.html
src/analysis/page/page.$(OBJEXT): src/analysis/page/viewer.inc
