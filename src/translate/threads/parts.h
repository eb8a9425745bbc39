// What the files of this folder share.
#pragma once

#include "common/thread_records.h"
#include "translate/translator.h"

// A location's place in a team, or a task's creator's. COMM is undefined outside any team.
struct seat {
    OTF2_CommRef comm;
    uint32_t rank;
};

struct task_name {
    struct seat creator;
    uint32_t generation; // 0 for the implicit task
};

// The frame of a scope that lasts only as long as one probe.
enum { ANY_JUMP_LEAVES = 1 };

struct scope {
    enum scope_kind kind;
    OTF2_RegionRef region; // undefined if it is hidden
    uint64_t key;          // by which its end names it
    uint64_t site;
    uint64_t frame;  // 0 if no jump leaves it
    uint32_t unseen; // if not 0, it stands for so many scopes that began in a pause
    size_t depth;    // of the location's stack outside it
    // For a team or a task: what was current outside it.
    struct seat outer_seat;
    struct task_name outer_task;
};

struct location_threads {
    ARRAY(struct scope) scopes;
    uint32_t number; // in the journal

    struct life *life; // of the thread that has the location, or NULL
    char *name;        // of that thread, or NULL
    bool has_own_name; // the program gave it
    char *first_name;  // of the first thread that had the location
    bool is_shared;    // with a thread of another name

    struct hold *holds;
    uint64_t overtaken_at; // a lock that another took before this one's release was read
    uint64_t waits_for;    // the lock last given up, which a wait for a condition takes back

    struct seat seat;
    struct task_name task;

    ARRAY(OTF2_CallingContextRef) last_sample; // the outermost frame first
};

struct thread_comm {
    OTF2_CommRef reference;
    const char *name;
    OTF2_Paradigm paradigm;
    struct location *const *members;
    size_t count;
};

struct threads {
    struct lives *lives;
    struct locks *locks;
    struct teams *teams;
    struct user *user;
    OTF2_InterruptGeneratorRef sample_source;
    bool has_sample_source;
    ARRAY(struct thread_comm) comms;
    size_t comms_defined;
    // For the groups: each location's place among those that are threads.
    uint64_t *places;
    uint32_t paradigms_grouped;
};

// threads.c
// A communicator, to be defined at the end. MEMBERS is read then, and may have NULLs; if it is NULL
// itself, every thread is a member.
OTF2_CommRef threads_add_comm(struct translator *translator, const char *name,
                              OTF2_Paradigm paradigm, struct location *const *members,
                              size_t count);
void threads_mark_cut_short(struct translator *translator);

// scopes.c
// False if it is nested too deep.
bool scope_open(struct location *location, uint64_t time, struct scope scope);
// Closes the innermost such scope, if there is one, and whatever is inside it.
void scope_close(struct location *location, uint64_t time, enum scope_kind kind, uint64_t key,
                 int error);
void scopes_take(struct location *location, const struct record *record);
void scopes_break_off(struct location *location, uint64_t time);

// lives.c
void lives_take(struct location *location, const struct record *record);
void lives_break_off(struct location *location, uint64_t time);
// Names the thread, unless it has a name.
void lives_suggest_name(struct location *location, const char *name);
void lives_finish(struct translator *translator);

// locks.c
void locks_take(struct location *location, const struct record *record);
void locks_break_off(struct location *location, uint64_t time);
void locks_finish(struct translator *translator);

// teams.c
void teams_take(struct location *location, const struct record *record);
// Writes what follows the LEAVE of a fork, a team or a task.
void teams_end_scope(struct location *location, uint64_t time, const struct scope *scope);
void teams_finish(struct translator *translator);

// user.c
void user_take_filter(struct translator *translator, const struct record *record);
// The region of the function at this address. Undefined if the filters leave it out.
OTF2_RegionRef user_function(struct translator *translator, uint64_t address);
void user_take_metric(struct location *location, const struct record *record);
void user_finish(struct translator *translator);

// samples.c
void samples_take_source(struct translator *translator, const struct record *record);
void samples_take(struct location *location, const struct record *record);

static inline uint64_t first_word(const struct record *record)
{
    return record->words ? record->payload[0] : 0;
}
