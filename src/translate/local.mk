noinst_LIBRARIES += libtranslate.a
libtranslate_a_SOURCES = \
	src/translate/calls.c src/translate/calls.h \
	src/translate/debug_info.c src/translate/debug_info.h \
	src/translate/definitions.c src/translate/definitions.h \
	src/translate/events.c src/translate/events.h \
	src/translate/locations.c src/translate/locations.h \
	src/translate/metrics.c src/translate/metrics.h \
	src/translate/reader.c src/translate/reader.h \
	src/translate/slots.c src/translate/slots.h \
	src/translate/symbols.c src/translate/symbols.h \
	src/translate/translate.c src/translate/translate.h \
	src/translate/translator.h \
	src/translate/mpi/actions.c src/translate/mpi/actions.h \
	src/translate/mpi/collectives.c \
	src/translate/mpi/comms.c src/translate/mpi/comms.h \
	src/translate/mpi/files.c \
	src/translate/mpi/handles.c src/translate/mpi/handles.h \
	src/translate/mpi/messages.c \
	src/translate/mpi/mpi.c src/translate/mpi/mpi.h \
	src/translate/mpi/requests.c src/translate/mpi/requests.h \
	src/translate/mpi/state.h \
	src/translate/mpi/windows.c \
	src/translate/threads/threads.c src/translate/threads/threads.h \
	$(TRANSLATE_COUNTER_FILES) $(TRANSLATE_THREAD_FILES)
