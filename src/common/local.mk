noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	src/common/array.h \
	src/common/clock.c src/common/clock.h \
	src/common/compiler.h \
	src/common/cores.h \
	src/common/files.c src/common/files.h \
	src/common/hash.h \
	src/common/identity.c src/common/identity.h \
	src/common/journal.c src/common/journal.h \
	src/common/journal_writer.c src/common/journal_writer.h \
	src/common/launcher.c src/common/launcher.h \
	src/common/layout.h \
	src/common/memory.c src/common/memory.h \
	src/common/message.c src/common/message.h \
	src/common/mpi_records.h \
	src/common/progress.c src/common/progress.h \
	src/common/records.h \
	src/common/seal.c src/common/seal.h \
	src/common/settings.c src/common/settings.h \
	src/common/settings_table.c \
	src/common/text.c src/common/text.h \
	src/common/trace_names.h
