// A test program that runs the one case that its argument names, between MPI_Init and Finalize.
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Open MPI 5 has most of MPI 4, without saying so.
#if MPI_VERSION >= 4 || (defined OPEN_MPI && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4
#endif

#define WORLD MPI_COMM_WORLD
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__))

struct test_case {
    const char *name;
    void (*run)(void);
};

static int rank, size;
static int out[1024], in[1024];

static inline void fail(int line)
{
    fprintf(stderr, "rank %d: line %d does not hold\n", rank, line);
    exit(9);
}

static inline int run_case(const struct test_case *cases, int count, char **arguments)
{
    int provided;
    EXPECT(count > 1);
    while (cases->name && strcmp(cases->name, arguments[1]) != 0)
        cases++;
    EXPECT(cases->name);
    MPI_Init_thread(&count, &arguments,
                    strstr(cases->name, "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    cases->run();
    MPI_Finalize();
    return 0;
}
