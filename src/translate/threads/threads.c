#include "translate/threads/threads.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
void threads_take(struct translator *translator, struct location *location,
                  const struct record *record)
{
}
void threads_break_off(struct location *location, uint64_t time)
{
}
void threads_finish(struct translator *translator)
{
}
