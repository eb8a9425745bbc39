// What the life of a process or thread must tell the files of this folder.
#pragma once

#include "tracer/thread.h"

void sampling_start_process(void);
void sampling_start_thread(struct thread *thread);
void sampling_end_thread(struct thread *thread);

void sampling_reset_in_child(void);
void lives_reset_in_child(void);
void functions_reset_in_child(void);
