// Requests and matched messages, by handle.
//
// One handle can stand for several requests at once. MPI gives a single handle to every operation
// that is complete at birth. It also gives a handle out again before the thread that completed the
// last request with it has recorded so.
#pragma once

#include "translate/mpi/state.h"

// The ACTIONS have begun, unless the request is persistent.
void requests_add(struct translator *translator, uint64_t handle, uint64_t time,
                  const struct actions *actions, bool is_persistent);
void requests_start(struct location *location, uint64_t time, uint64_t handle);
void requests_cancel(struct mpi *mpi, uint64_t time, uint64_t handle);
void requests_replace(struct mpi *mpi, uint64_t old_handle, uint64_t new_handle);
// ASKED is when the completing call was entered.
void requests_complete(struct location *location, uint64_t time, uint64_t asked,
                       struct mpi_result *status);
void requests_describe(struct location *location, uint64_t time, uint64_t handle);

void requests_take_match(struct location *location, const struct record *record);
// The receive that a matching probe began.
struct action requests_claim_match(struct translator *translator, uint64_t handle);

// Forgets them all. Returns whether any was still active.
bool requests_clear(struct mpi *mpi);
