# `make bench` runs every bench/*.sh; `make bench BENCH='calls merge'` runs only those.
BENCH = $(basename $(notdir $(sort $(wildcard $(srcdir)/bench/*.sh))))
BENCH_BINARIES = $(filter bench/%,$(EXTRA_PROGRAMS))

bench: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s all $(BENCH_BINARIES)
	$(AM_V_at)for name in $(BENCH); do \
		BENCH_BUILD=$(abs_top_builddir) bash $(srcdir)/bench/$$name.sh || exit; \
	done
.PHONY: bench

EXTRA_DIST += $(filter-out %/ %.o %.mk,$(wildcard $(srcdir)/bench/*.*))
