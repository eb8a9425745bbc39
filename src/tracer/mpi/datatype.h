// Datatypes. A size is recorded when its type becomes usable, so that no transfer has to ask.
#pragma once

#include "tracer/mpi/call.h"

void datatype_record_predefined(struct thread *thread);
