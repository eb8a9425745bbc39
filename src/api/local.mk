# What programs link to. Unlike libranktrace.so, it traces nothing by itself.
execlib_PROGRAMS += lib/libranktrace-api.so
lib_libranktrace_api_so_SOURCES = $(API_COUNTER_FILES) $(API_REGION_FILES)
lib_libranktrace_api_so_LDFLAGS = $(AS_SHARED_OBJECT)
lib_libranktrace_api_so_LDADD = libhwc.a libcommon.a -ldl

include_HEADERS += src/api/ranktrace.h
pkginclude_HEADERS = src/api/ranktrace/counters.h src/api/ranktrace/regions.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = src/api/ranktrace.pc
