# Each folder lists its own files in local.mk. The build tree has bin/ and lib/ as an
# installation does, so the tools find each other in both.

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith $(WERROR)
AM_CPPFLAGS = -include config.h -I$(srcdir)/src -Isrc $(OTF2_CFLAGS) $(PAPI_CFLAGS) \
	$(MPI_CFLAGS) $(OMPT_CFLAGS) \
	-DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"' -DDATADIR='"$(datadir)"'
AM_CFLAGS = -std=gnu11 -pthread -fPIC -fvisibility=hidden $(WARNINGS)
ARFLAGS = cr

# Shared objects are built as programs: they need no libtool on the one platform we support.
execlibdir = $(libdir)
AS_SHARED_OBJECT = -shared -Wl,-z,defs -Wl,-z,nodelete -Wl,--as-needed -Wl,-soname,$(@F)

bin_PROGRAMS =
execlib_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES =
include_HEADERS =
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES) $(EXTRA_PROGRAMS)
EXTRA_DIST = docs examples scripts

# What a program needs to link against the tools' code, users first.
TOOL_ARCHIVES = libanalysis.a libmerge.a libtranslate.a libarchive.a libhwc.a libcommon.a
TOOL_LIBS = $(TOOL_ARCHIVES) $(OTF2_LIBS) -ldw -lelf -liberty -ljansson -ldl -lm

include src/common/local.mk
include src/archive/local.mk
include src/hwc/local.mk
include src/api/local.mk
include src/tracer/local.mk
include src/translate/local.mk
include src/merge/local.mk
include src/analysis/local.mk
include src/cli/local.mk
include share/local.mk
include tests/local.mk
include bench/local.mk

# For the linters.
print-cppflags:
	@echo $(DEFS) -I. $(subst ',\',$(subst ",\",$(AM_CPPFLAGS))) -std=gnu11
.PHONY: print-cppflags
