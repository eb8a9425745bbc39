// The one pass over a journal, which hands each record to the part that knows it.
#pragma once

#include "translate/translator.h"

// Writes every event and definition to translator->archive, and fills in translator->identity.
// Returns NULL, or OTF2's error.
const char *events_translate(struct translator *translator, int descriptor);
