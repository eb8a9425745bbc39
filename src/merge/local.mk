noinst_LIBRARIES += libmerge.a
libmerge_a_SOURCES = src/merge/merge.c src/merge/merge.h
CLI_RUN_FILES =
