// Communicators, and the keys by which the merge knows one in all its members.
#pragma once

#include "translate/mpi/state.h"

void comms_take_fact(struct translator *translator, const struct record *record);
void comms_take_grid(struct translator *translator, const struct record *record);
void comms_take_name(struct translator *translator, const struct record *record);
void comms_define(struct translator *translator);
void comms_free(struct mpi *mpi);
