// What the merge has to tell: each thing once, with the processes that it concerns.
#pragma once

#include "merge/job.h"
#include "merge/merge.h"

// Processes must be added in ascending order.
void findings_add(struct finding **findings, const char *text, uint32_t process);
void findings_free(struct finding **findings);

void findings_tell(const struct job *job, enum merge_detail detail);
