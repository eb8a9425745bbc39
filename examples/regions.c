// Names two phases and records a value at each step.
#include <ranktrace.h>
#include <stdio.h>

int main(void)
{
    double root = 1;
    ranktrace_region_begin("solve");
    for (int step = 0; step < 3; step++) {
        ranktrace_region_begin("step");
        root = (root + 2 / root) / 2;
        ranktrace_region_end("step");
        ranktrace_metric("residual", root * root - 2);
    }
    ranktrace_region_end("solve");
    printf("%.4f\n", root);
    return 0;
}
