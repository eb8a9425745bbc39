// How the processes of one launch talk without MPI: through files in a private folder. Each keeps
// rewriting a file of its own, so that the others notice if it is gone.
#pragma once

#include "merge/packet.h"

#include <stdbool.h>

// Fails with the cause in errno.
bool mailbox_open(const char *folder, uint64_t launch_key, uint32_t rank);
bool mailbox_send(uint32_t to, const struct packet *packet);
// Waits for the next packet from a rank. False if that rank has left, died or never come.
bool mailbox_receive(uint32_t from, struct packet *packet);
bool mailbox_has_seen_anyone(void);
// The last to leave removes the folder.
void mailbox_close(void);
