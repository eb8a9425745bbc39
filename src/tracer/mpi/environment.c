#include "tracer/mpi/environment.h"

#include "common/hash.h"
#include "tracer/facts.h"
#include "tracer/lock.h"
#include "tracer/mpi/comm.h"
#include "tracer/mpi/datatype.h"

#include <stdlib.h>

static struct lock lock;
static bool has_world_model, has_started;
static int open_sessions;
#ifdef MPI_SESSION_NULL
static bool has_session;
static MPI_Session oldest_session;
#endif

bool environment_world_group(MPI_Group *world)
{
    if (has_world_model)
        return REAL(MPI_Comm_group)(MPI_COMM_WORLD, world) == MPI_SUCCESS;
#ifdef MPI_SESSION_NULL
    if (has_session)
        return REAL(MPI_Group_from_session_pset)(oldest_session, "mpi://WORLD", world) ==
               MPI_SUCCESS;
#endif
    return false;
}

// A rank may die, or hang, before MPI can tell it who it is.
static void before_init(struct call *call)
{
    const struct launch *launch = &tracer.launch;
    if (!has_started && tracer.launched)
        process_become_rank(launch->world_key, launch->rank,
                            launch->size > (uint32_t)launch->rank ? launch->size
                                                                  : (uint32_t)launch->rank + 1);
    before_call(call);
}

static uint64_t world_key(int size)
{
    const struct journal_header *header = tracer.journal.header;
    // Ranks that find themselves alone, as under another MPI's launcher, each have their own world.
    if (size == 1)
        return hash_add(hash_add(header->process.clock_key, header->process.pid),
                        header->first_sample.wall_ns);
    if (tracer.launched)
        return tracer.launch.world_key;
    if (!getenv(setting_table[SETTING_RUN].variable))
        diagnose("this launcher does not say which ranks belong together. Use 'ranktrace run', or "
                 "give all ranks one RANKTRACE_RUN name");
    return hash_text(tracer.run_folder);
}

static void start_rank(struct thread *thread)
{
    MPI_Group world;
    int rank = 0, size = 1;
    journal_clear_flag(&tracer.journal, JOURNAL_MPI_FINALIZED);
    if (has_started || !environment_world_group(&world))
        return;
    has_started = true;
    REAL(MPI_Group_rank)(world, &rank);
    REAL(MPI_Group_size)(world, &size);
    REAL(MPI_Group_free)(&world);
    process_become_rank(world_key(size), rank, (uint32_t)size);
    if (process_halt() & HALT_STOPPED)
        return;
    counters_exclude(thread, true);
    struct mpi_constants constants = {MPI_ANY_SOURCE, MPI_PROC_NULL, MPI_ROOT, false};
#ifdef OPEN_MPI
    constants.isendrecv_has_status = true;
#endif
    fact_append(thread, RECORD_MPI_CONSTANTS, &constants, sizeof constants, NULL);
    datatype_record_predefined(thread);
    counters_start_rank(thread);
    counters_exclude(thread, false);
}

static void end_rank(void)
{
    if (!has_world_model && !open_sessions)
        journal_set_flag(&tracer.journal, JOURNAL_MPI_FINALIZED);
}

static void after_init(struct call *call)
{
    lock_take(&lock);
    has_world_model = true;
    start_rank(call->thread);
    comm_record_predefined(call->thread);
    lock_give(&lock);
    after_call(call);
}

static void after_finalize(struct call *call)
{
    lock_take(&lock);
    has_world_model = false;
    end_rank();
    lock_give(&lock);
    after_call(call);
}

#ifdef MPI_SESSION_NULL
static void after_session_init(struct call *call, const MPI_Session *session)
{
    lock_take(&lock);
    open_sessions++;
    if (!has_session)
        oldest_session = *session;
    has_session = true;
    start_rank(call->thread);
    lock_give(&lock);
    after_call(call);
}

static void before_session_finalize(struct call *call, const MPI_Session *session)
{
    lock_take(&lock);
    has_session &= !session || *session != oldest_session;
    lock_give(&lock);
    before_call(call);
}

static void after_session_finalize(struct call *call)
{
    lock_take(&lock);
    open_sessions--;
    end_rank();
    lock_give(&lock);
    after_call(call);
}
#endif

// The call that pauses is in the trace, and the one that resumes is not.
static void after_pcontrol(struct call *call, int level)
{
    after_call(call);
    if (level != 0 && level != 1)
        return;
    thread_set_state(call->thread, THREAD_READY);
    probe_pause(level == 0);
}

#include "tracer/mpi/environment.inc"
