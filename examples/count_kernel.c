// Times a kernel in cycles, instructions and floating-point operations, as far as this host can
// count them.
//
//   cc -O2 count_kernel.c $(pkg-config --cflags --libs ranktrace) -o count_kernel
#include <ranktrace.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 100000, ROUNDS = 100 };

static double x[LENGTH], y[LENGTH];

static void kernel(double factor)
{
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < LENGTH; i++)
            y[i] += factor * x[i] + 1;
}

// Each list gets a run of its own, so that the counters need not fit together.
static void measure(const char *list)
{
    ranktrace_counters *counters;
    double values[4];
    ranktrace_error error = ranktrace_counters_open(&counters, list, 0);
    if (!error && !(error = ranktrace_counters_start(counters))) {
        kernel(1.5);
        error = ranktrace_counters_read(counters, values, 4);
    }
    if (error)
        fprintf(stderr, "%s\n", ranktrace_counters_message());
    for (int i = 0; !error && i < ranktrace_counters_size(counters); i++)
        printf("%-14s %14.6g %s\n", ranktrace_counters_name(counters, i), values[i],
               ranktrace_counters_unit(counters, i));
    ranktrace_counters_close(counters);
}

int main(void)
{
    measure("os::cpu_time");
    measure("PAPI_TOT_CYC, PAPI_TOT_INS");
    measure("flops");
    return y[0] > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
