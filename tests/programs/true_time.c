// Ranks on hosts with false clocks exchange messages for a while, and print the true time around
// each of their calls to MPI_Topo_test, and how long their fastest message really took.
//
// With "step", one rank's wall clock jumps half way. With "kill", the job dies at the end.
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 40, EXCHANGES = 10, TURN_NS = 10000000 };

static int (*real_clock)(clockid_t, struct timespec *);
static int64_t namespace_shift;

// Past libfaketime, and less the shift of the time namespace.
static void find_true_clock(void)
{
    char line[128] = "";
    real_clock = dlsym(dlopen("libc.so.6", RTLD_NOW), "clock_gettime");
    FILE *offsets = fopen("/proc/self/timens_offsets", "r");
    if (!offsets || !fgets(line, sizeof line, offsets))
        abort();
    fclose(offsets);
    namespace_shift = strtoll(line + strcspn(line, " "), NULL, 10) * 1000000000;
}

static int64_t true_time(void)
{
    struct timespec now;
    real_clock(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec - namespace_shift;
}

static void sleep_until(int64_t time)
{
    for (int64_t left; (left = time - true_time()) > 0;)
        usleep((useconds_t)(left / 1000));
}

static int64_t exchange(int rank, int peer, int64_t fastest)
{
    for (int turn = 0; turn < 2 * EXCHANGES; turn++) {
        int64_t sent = true_time();
        if (turn % 2 == (rank < peer)) {
            MPI_Send(&sent, 1, MPI_INT64_T, peer, 0, MPI_COMM_WORLD);
            continue;
        }
        MPI_Recv(&sent, 1, MPI_INT64_T, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        int64_t took = true_time() - sent;
        fastest = took < fastest ? took : fastest;
    }
    return fastest;
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    int rank, size, topology;
    char name[32];
    find_true_clock();
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(name, sizeof name, "truth.%d", rank);
    FILE *truth = fopen(name, "w");
    int64_t fastest = INT64_MAX, turn_start = true_time();
    MPI_Bcast(&turn_start, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    for (int round = 0; round < ROUNDS; round++) {
        if (strcmp(mode, "step") == 0 && rank == 1 && round == ROUNDS / 2)
            setenv("FAKETIME", "-3600", 1);
        // Pairs take turns while the others sleep: real hosts do not compete for a processor.
        for (int one = 0; one < size; one++) {
            for (int other = one + 1; other < size; other++) {
                sleep_until(turn_start += TURN_NS);
                if (rank == one || rank == other)
                    fastest = exchange(rank, one + other - rank, fastest);
            }
        }
        int64_t before = true_time();
        MPI_Topo_test(MPI_COMM_WORLD, &topology);
        int64_t after = true_time();
        fprintf(truth, "mark %d %lld %lld\n", rank, (long long)before, (long long)after);
    }
    fprintf(truth, "fastest %lld\nwall %d %lld\n", (long long)fastest, rank, (long long)time(NULL));
    fclose(truth);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(mode, "kill") == 0)
        raise(SIGKILL);
    MPI_Finalize();
    return 0;
}
