#include "merge/job.h"

#include "merge/catalogue.h"
#include "merge/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool job_fail(struct job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*job->problem)
        vsnprintf(job->problem, sizeof job->problem, format, arguments);
    va_end(arguments);
    return false;
}

void processes_free(process_list *processes)
{
    ARRAY_EACH (process, *processes) {
        free(process->name);
        free(process->problem);
        free(process->mappings.bytes);
        free(process->routes.bytes);
    }
    free(processes->items);
    *processes = (process_list){0};
}

void job_free(struct job *job)
{
    processes_free(&job->processes);
    processes_free(&job->strays);
    ARRAY_EACH (communicator, job->communicators) {
        free(communicator->members[0]);
        free(communicator->members[1]);
    }
    ARRAY_EACH (clock, job->clocks)
        free(clock->offsets.items);
    free(job->worlds.items);
    free(job->communicators.items);
    free(job->clocks.items);
    catalogue_free(job->catalogue);
    findings_free(&job->diagnostics);
}
