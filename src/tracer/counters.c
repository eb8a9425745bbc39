#include "tracer/counters.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
void counters_start_process(void)
{
}
void counters_start_rank(struct thread *thread)
{
}
void counters_end_process(void)
{
}
void counters_reset_in_child(void)
{
}
void counters_start_thread(struct thread *thread)
{
}
void counters_end_thread(struct thread *thread)
{
}
void counters_record(struct thread *thread, uint64_t now)
{
}
uint32_t counters_sum_words(const struct thread *thread)
{
    return 0;
}
bool counters_add_poll(struct thread *thread, uint64_t now, uint64_t *sums)
{
    return true;
}
void counters_exclude(struct thread *thread, bool begin)
{
}
