// Counts the primes below a limit, in steps. Large numbers take longer to test, so giving each
// rank one stretch of them loads the last rank most. With the argument "dealt", the numbers are
// dealt out like cards instead.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 20, LIMIT = 30000 };

static int is_prime(int number)
{
    for (int divisor = 2; divisor < number; divisor++)
        if (number % divisor == 0)
            return 0;
    return number > 1;
}

static int count_primes(int rank, int size, int dealt)
{
    int found = 0;
    for (int number = 0; number < LIMIT; number++) {
        int owner = dealt ? number / 100 % size : number * size / LIMIT;
        if (owner == rank)
            found += is_prime(number);
    }
    return found;
}

int main(int count, char **arguments)
{
    int rank, size, total = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int dealt = count > 1 && strcmp(arguments[1], "dealt") == 0;
    for (int step = 0; step < STEPS; step++) {
        int found = count_primes(rank, size, dealt);
        MPI_Allreduce(&found, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%d primes below %d\n", total, LIMIT);
    MPI_Finalize();
    return 0;
}
