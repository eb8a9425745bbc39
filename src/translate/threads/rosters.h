// Who is in each OpenMP team. A team's first event must name all its members, and the others have
// yet to arrive then, so a second reader runs a little ahead of the pass.
#pragma once

#include "translate/translator.h"

struct arrival {
    uint32_t member, location; // as the journal numbers them
};

struct roster {
    ARRAY(struct arrival) members; // by their numbers in the team
};

struct rosters *rosters_open(const struct translator *translator);
void rosters_close(struct rosters *rosters);
// For each fork in turn. The caller frees the members.
struct roster rosters_take(struct rosters *rosters, uint64_t fork, uint64_t time);
