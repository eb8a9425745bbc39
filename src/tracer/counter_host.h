// Counters of a whole host, such as energy. One process of each host reads them, on a timer.
#pragma once

#include "hwc/hwc.h"

// Starts reading unless another process of this run and host does. A trace with ranks holds no
// other process, so ranks choose again among themselves.
void host_counters_start(const struct hwc_plan *plan, bool as_rank);
// Takes the last reading.
void host_counters_stop(void);
// From now on the timer must not be what keeps the process alive.
void host_counters_note_main_ended(void);
void host_counters_reset_in_child(void);
