#include "common/settings.h"

const struct setting_row setting_table[SETTING_COUNT] = {
    [SETTING_DIR] = {"RANKTRACE_DIR", "output", 'o', TYPE_TEXT, "DIR", "ranktrace-out",
                     .help = "The output folder."},
    [SETTING_JOURNAL_DIR] = {"RANKTRACE_JOURNAL_DIR", "journal-dir", 0, TYPE_TEXT, "DIR", "",
                             .help = "Keep the journals here, such as on node-local storage, "
                                     "until each process exits."},
    [SETTING_MAX_SIZE] = {"RANKTRACE_MAX_SIZE", "max-size", 0, TYPE_SIZE, "SIZE", "0",
                          .help = "The most journal that one process keeps, such as 500M. "
                                  "0 sets no limit.",
                          .smallest = 1 << 20},
    [SETTING_KEEP] = {"RANKTRACE_KEEP", "keep", 0, TYPE_CHOICE, "start|end", "start",
                      .help = "Which part of the run to keep once the size limit is reached."},
    [SETTING_RANKS] = {"RANKTRACE_RANKS", "ranks", 0, TYPE_RANGES, "LIST", "",
                       .help = "Trace only these ranks, such as 0-3,8."},
    [SETTING_INCLUDE] = {"RANKTRACE_INCLUDE", "include", 0, TYPE_TEXT, "LIST", "",
                         .help = "Record only these families and name patterns."},
    [SETTING_EXCLUDE] = {"RANKTRACE_EXCLUDE", "exclude", 0, TYPE_TEXT, "LIST", "",
                         .help = "Leave out these families and name patterns."},
    [SETTING_POLLS] = {"RANKTRACE_POLLS", "polls", 0, TYPE_CHOICE, "fold|keep", "fold",
                       .help = "Fold long runs of empty test and probe calls, or keep each one."},
    [SETTING_MPI_THREADS] = {"RANKTRACE_MPI_THREADS", "mpi-threads", 0, TYPE_CHOICE, "hide|show",
                             "hide", .help = "Whether to record the MPI library's own threads."},
    [SETTING_SAMPLE_RATE] = {"RANKTRACE_SAMPLE_RATE", "sample-rate", 0, TYPE_NUMBER, "HZ", "0",
                             .help = "Call stacks to sample in each second that a thread runs. "
                                     "0 takes none.",
                             .largest = 10000},
    [SETTING_SAMPLE_COUNTER] = {"RANKTRACE_SAMPLE_COUNTER", "sample-counter", 0, TYPE_TEXT, "NAME",
                                "", .help = "Sample call stacks when this counter overflows."},
    [SETTING_SAMPLE_PERIOD] = {"RANKTRACE_SAMPLE_PERIOD", "sample-period", 0, TYPE_NUMBER, "COUNT",
                               "10000000", .help = "The counts between two such samples.",
                               .largest = INT32_MAX},
    [SETTING_CLOCK] = {"RANKTRACE_CLOCK", "clock", 0, TYPE_CHOICE, "auto|system", "auto",
                       .help = "auto takes the cycle counter where the kernel trusts it; "
                               "system always calls clock_gettime."},
    [SETTING_COUNTERS] = {"RANKTRACE_COUNTERS", "counters", 'e', TYPE_TEXT, "LIST", "",
                          .help = "Counters and groups of counters, separated by commas. "
                                  "A semicolon separates sets that take turns."},
    [SETTING_COUNTER_ERRORS] = {"RANKTRACE_COUNTER_ERRORS", "counter-errors", 0, TYPE_CHOICE,
                                "warn|fatal", "warn",
                                .help = "warn names a counter that fails and goes on without it; "
                                        "fatal stops the job."},
    [SETTING_COUNTER_DOMAIN] = {"RANKTRACE_COUNTER_DOMAIN", "counter-domain", 0, TYPE_CHOICE,
                                "user|kernel|all", "user",
                                .help = "The processor modes in which counters count."},
    [SETTING_COUNTER_SHARING] = {"RANKTRACE_COUNTER_SHARING", "counter-sharing", 0, TYPE_CHOICE,
                                 "turns|multiplex", "turns",
                                 .help = "Counters that do not fit together take turns in sets, "
                                         "or are multiplexed by PAPI."},
    [SETTING_COUNTER_TURN] = {"RANKTRACE_COUNTER_TURN", "counter-turn", 0, TYPE_DURATION, "TIME",
                              "100ms",
                              .help = "The length of a set's turn. With 0, sets change only when "
                                      "the program asks."},
    [SETTING_COUNTER_READS] = {"RANKTRACE_COUNTER_READS", "counter-reads", 0, TYPE_CHOICE,
                               "needed|always", "needed",
                               .help = "needed skips a read whose result is known; always reads "
                                       "at every probe."},
    [SETTING_HOST_INTERVAL] = {"RANKTRACE_HOST_INTERVAL", "host-interval", 0, TYPE_DURATION, "TIME",
                               "100ms",
                               .help = "The time between reads of a whole host's counters, such "
                                       "as energy.",
                               .smallest = 1000000},
    [SETTING_PAPI_LIBRARY] = {"RANKTRACE_PAPI_LIBRARY", "papi-library", 0, TYPE_TEXT, "FILE", "",
                              .help = "The libpapi to load, in place of the one that configure "
                                      "found."},
    [SETTING_RUN] = {"RANKTRACE_RUN", "run", 0, TYPE_NAME, "NAME", "",
                     .help = "Processes with the same name form one run. By default the launcher "
                             "tells which belong together."},
    [SETTING_PARENT_RUN] = {"RANKTRACE_PARENT_RUN", NULL, 0, TYPE_NAME, "NAME", "",
                            .help = "Set by a traced process, so that its children join its run."},
};
