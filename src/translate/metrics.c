#include "translate/metrics.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
void metrics_take(struct translator *translator, struct location *location,
                  const struct record *record)
{
}
void metrics_write(struct location *location, uint64_t time)
{
}
void metrics_add_polls(struct location *location, const uint64_t *sums, uint32_t words)
{
}
void metrics_finish(struct translator *translator)
{
}
