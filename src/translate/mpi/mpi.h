// What MPI calls mean: from handles and counts to OTF2's messages, collectives, windows and files.
#pragma once

#include "translate/translator.h"

void mpi_begin(struct translator *translator);
// A record from RECORD_FIRST_MPI on. LOCATION is NULL for a fact in the shared lane.
void mpi_take(struct translator *translator, struct location *location,
              const struct record *record);

// After a call's ENTER. Returns true if mpi_leave or mpi_cut_short must follow.
bool mpi_enter(struct location *location, const struct call_head *head,
               const struct record *record);
// Writes the events that begin the pending call, now that it has not failed at once.
void mpi_settle(struct location *location);
// Before the call's LEAVE.
void mpi_leave(struct location *location, const struct record *record);
void mpi_cut_short(struct location *location, uint64_t time);
// Completions may have been lost, so no handle of a request can be trusted.
void mpi_forget_requests(struct translator *translator);

// After the locations are defined: writes the definitions that refer to them, and frees all.
void mpi_finish(struct translator *translator);
