// An exception passes through instrumented functions and a region.
#include "../../src/api/ranktrace.h"

namespace work
{
static void fail(int code)
{
    throw code;
}

static void attempt()
{
    ranktrace::region guarded("guarded");
    fail(1);
}

static void recover()
{
    volatile char room[4096];
    room[0] = 0;
}
} // namespace work

extern "C" int catch_one()
{
    try {
        work::attempt();
    } catch (int code) {
        work::recover();
        return code;
    }
    return 0;
}

int main()
{
    return catch_one() - 1;
}
