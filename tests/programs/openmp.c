// openmp MODE: each mode uses some constructs on three threads, and checks what they compute.
#undef NDEBUG
#include <assert.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 3, ITEMS = 30 };

static void regions(void)
{
    int arrived = 0;
    for (int i = 0; i < 2; i++) {
#pragma omp parallel // the region
        {
#pragma omp atomic
            arrived++;
#pragma omp barrier // the barrier
#pragma omp master
            assert(arrived == (i + 1) * THREADS);
        }
        usleep(100000);
    }
}

static void exclusion(void)
{
    int unnamed = 0, named = 0, locked = 0, next = 0;
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel for ordered schedule(dynamic)
    for (int i = 0; i < ITEMS; i++) {
#pragma omp critical
        unnamed++;
#pragma omp critical(named)
        named++;
        omp_set_lock(&lock); // the lock
        locked++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        assert(omp_test_nest_lock(&nest) == 2);
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
#pragma omp ordered
        assert(next++ == i);
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
    assert(unnamed == ITEMS && named == ITEMS && locked == ITEMS);
}

static int cells[ITEMS];

static void sharing(void)
{
#pragma omp parallel for schedule(dynamic, 2)
    for (int i = 0; i < ITEMS; i++)
        cells[i]++;
#pragma omp parallel for schedule(monotonic : guided)
    for (int i = 0; i < ITEMS; i++)
        cells[i]++;
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < ITEMS; i++)
        cells[i]++;
#pragma omp parallel sections
    {
#pragma omp section
        cells[0]++;
#pragma omp section
        cells[1]++;
    }
    for (int i = 0; i < ITEMS; i++)
        assert(cells[i] == 3 + (i < 2));
}

static int fibonacci(int n)
{
    int first, second;
    if (n < 2)
        return n;
#pragma omp task shared(first) // the task
    first = fibonacci(n - 1);
#pragma omp task shared(second) untied
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

static void tasks(void)
{
#pragma omp parallel
#pragma omp single nowait
    assert(fibonacci(10) == 55);
}

// So short that one thread may end a task before another has let go of its first part.
static void untied(void)
{
    int sum = 0;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 20000; i++) {
#pragma omp task untied
#pragma omp atomic
        sum++;
        if (i % 4 == 0) {
#pragma omp taskwait
        }
    }
    assert(sum == 20000);
}

static void branch_out(int depth)
{
    if (!depth)
        return;
#pragma omp task untied
    branch_out(depth - 1);
#pragma omp taskyield
#pragma omp taskgroup
#pragma omp task untied
    {
#pragma omp parallel num_threads(1)
        {
#pragma omp barrier
        } // The task must go on after a region inside it.
        branch_out(depth - 1);
#pragma omp taskwait
    }
}

// A team of one runs each part of a task inside the part before.
static void untied_trees(void)
{
    for (int threads = 1; threads <= THREADS; threads++) {
#pragma omp parallel num_threads(threads)
#pragma omp single
        branch_out(10);
    }
}

// The runtime reads and writes parts of these tasks' data.
static void task_data(void)
{
    long sum = 0, parts = 0;
    _Alignas(64) int aligned[16] = {[15] = 7};
    int order = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop num_tasks(5) reduction(+ : sum)
        for (int i = 0; i < ITEMS; i++)
            sum += i;
#pragma omp taskloop num_tasks(5) firstprivate(aligned)
        for (unsigned long long i = 0; i < ITEMS; i++)
            cells[i] = aligned[15];
#pragma omp task firstprivate(aligned) depend(out : order) shared(order)
        order = aligned[15];
#pragma omp task depend(in : order) shared(order) if (0)
        assert(order == 7);
        omp_event_handle_t event = 0;
#pragma omp task detach(event)
        omp_fulfill_event(event);
#pragma omp taskwait
    }
#pragma omp parallel reduction(task, + : parts)
#pragma omp task in_reduction(+ : parts)
    parts++;
    assert(sum == ITEMS * (ITEMS - 1) / 2 && cells[0] == 7 && cells[ITEMS - 1] == 7);
    assert(parts == THREADS);
}

static void nested(void)
{
    int members = 0;
    omp_set_max_active_levels(2);
    for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(2 + i % 2)
#pragma omp parallel num_threads(2)
#pragma omp atomic
        members++;
    }
    assert(members == 24);
}

static void cancelled(void)
{
    assert(omp_get_cancellation());
    for (int i = 0; i < 200; i++) {
#pragma omp parallel
        {
#pragma omp cancel parallel if (omp_get_thread_num() == i % THREADS)
#pragma omp barrier
            assert(!"reached");
        }
    }
    sharing();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        {"regions", regions},     {"exclusion", exclusion}, {"sharing", sharing},
        {"tasks", tasks},         {"task-data", task_data}, {"nested", nested},
        {"cancelled", cancelled}, {"untied", untied},       {"untied-trees", untied_trees}};
    omp_set_num_threads(THREADS);
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    return 2;
}
