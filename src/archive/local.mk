noinst_LIBRARIES += libarchive.a
libarchive_a_SOURCES = src/archive/archive.c src/archive/archive.h
