EXTRA_DIST += share/completion.bash share/manual.awk share/spack/package.py

completiondir = $(datadir)/bash-completion/completions
completion_DATA = share/completions/ranktrace
share/completions/ranktrace: $(srcdir)/share/completion.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp $< $@
CLEANFILES += $(completion_DATA)

# The manual pages come from the program's own help, so it must be able to run here.
if NATIVE
man1_MANS = share/man/ranktrace.1 share/man/ranktrace-check.1 share/man/ranktrace-counters.1 \
	share/man/ranktrace-export.1 share/man/ranktrace-merge.1 share/man/ranktrace-report.1 \
	share/man/ranktrace-run.1 share/man/ranktrace-view.1
CLEANFILES += $(man1_MANS)
endif

MAKE_MANUAL = $(AWK) -v name=$(basename $(@F)) -v version=$(VERSION) -f $(srcdir)/share/manual.awk

share/man/ranktrace.1: bin/ranktrace $(srcdir)/share/manual.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && help=$$(bin/ranktrace --help) && \
		echo "$$help" | $(MAKE_MANUAL) -v summary='trace MPI and threaded programs' >$@

share/man/ranktrace-%.1: bin/ranktrace $(srcdir)/share/manual.awk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && help=$$(bin/ranktrace $* --help) && \
		echo "$$help" | $(MAKE_MANUAL) -v summary="$$(bin/ranktrace --help | sed -n 's/^  $*  *//p')" >$@

dist_doc_DATA = README.md CHANGELOG.md
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*)
