// The three moments of an action. Each kind has its own file; actions.c chooses between them.
#pragma once

#include "translate/mpi/state.h"

// Resolves the arguments that start at word SKIP of the record. A handle that is unknown, or
// MPI_PROC_NULL, gives ACTION_NONE.
void actions_prepare(struct translator *translator, struct actions *actions, uint32_t operation,
                     const struct record *record, uint32_t skip);
// Takes in what the call's LEAVE adds: summed bytes, or the handle that it made.
void action_resolve(struct translator *translator, struct action *action,
                    const struct mpi_result *result, uint32_t words);
void action_begin(struct location *location, uint64_t time, struct action *action);
void action_finish(struct location *location, uint64_t time, const struct action *action,
                   const struct mpi_result *status);
// Says what a call that was cut short was waiting for.
void action_describe(struct location *location, uint64_t time, const struct action *action);

void message_prepare(struct translator *translator, struct action *action, enum action_kind kind,
                     const struct mpi_transfer *transfer);
void message_begin(struct location *location, uint64_t time, const struct action *action);
void message_finish(struct location *location, uint64_t time, const struct action *action,
                    const struct mpi_result *status);

void collective_prepare(struct translator *translator, struct action *action,
                        const struct mpi_collective *collective);
void collective_resolve(struct translator *translator, struct action *action,
                        const struct mpi_result *result);
bool collective_has_root(const struct action *action);
void collective_begin(struct location *location, uint64_t time, const struct action *action);
void collective_finish(struct location *location, uint64_t time, const struct action *action);

void windows_take_fact(struct translator *translator, const struct record *record);
void windows_take_name(struct translator *translator, const struct record *record);
struct action window_prepare(struct translator *translator, const struct mpi_fetch *access);
void window_resolve(struct translator *translator, struct action *action, uint64_t handle);
void window_add_peer(const struct action *action, uint64_t peer);
void window_begin(struct location *location, uint64_t time, struct action *action);
void window_finish(struct location *location, uint64_t time, const struct action *action);
// The communicator on which the action waits for everyone, or NULL.
const struct comm *window_waits_on(const struct action *action);
// Defines and frees them.
void windows_finish(struct translator *translator);

void files_take_fact(struct translator *translator, const struct record *record);
void files_take_deletion(struct location *location, const struct record *record);
struct action file_prepare(struct translator *translator, const struct mpi_transfer *transfer);
void file_resolve(struct translator *translator, struct action *action, uint64_t handle);
void file_begin(struct location *location, uint64_t time, const struct action *action);
void file_finish(struct location *location, uint64_t time, const struct action *action,
                 const struct mpi_result *status);
void files_finish(struct translator *translator);
