#include "translate/mpi/mpi.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
void mpi_begin(struct translator *translator)
{
}
void mpi_take(struct translator *translator, struct location *location, const struct record *record)
{
}
bool mpi_enter(struct location *location, const struct call_head *head, const struct record *record)
{
    return false;
}
void mpi_settle(struct location *location)
{
}
void mpi_leave(struct location *location, const struct record *record)
{
}
void mpi_cut_short(struct location *location, uint64_t time)
{
}
void mpi_forget_requests(struct translator *translator)
{
}
void mpi_end(struct translator *translator)
{
}
void mpi_finish(struct translator *translator)
{
}
