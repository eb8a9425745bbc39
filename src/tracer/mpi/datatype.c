#include "tracer/mpi/datatype.h"

#include "tracer/facts.h"

static void record_type(struct thread *thread, MPI_Datatype type)
{
    MPI_Count size;
    if (!type || type == MPI_DATATYPE_NULL || REAL(MPI_Type_size_x)(type, &size) != MPI_SUCCESS)
        return;
    uint64_t fact[] = {(word)type, (uint64_t)size};
    fact_append(thread, RECORD_MPI_TYPE, fact, sizeof fact, NULL);
}

void datatype_record_predefined(struct thread *thread)
{
    const MPI_Datatype types[] = {
#include "tracer/mpi/types.inc"
    };
    for (size_t i = 0; i < LENGTH_OF(types); i++)
        record_type(thread, types[i]);
}

// SECOND may be NULL.
static void after_types(struct call *call, const MPI_Datatype *first, const MPI_Datatype *second)
{
    record_type(call->thread, *first);
    if (second)
        record_type(call->thread, *second);
    after_call(call);
}

#include "tracer/mpi/datatype.inc"
