// The one pass over a journal, which hands each record to the part that knows it.
#pragma once

#include "translate/translator.h"

// Writes every event and definition to translator->archive, and fills in translator->identity.
// It checks no OTF2 call, so it must run under archive_guard.
void events_translate(struct translator *translator);
