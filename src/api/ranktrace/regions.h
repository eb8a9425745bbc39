/* Named regions, metrics and pauses. Without the tracer these functions do nothing.
 *
 * Any thread may call them. A name is copied, so it may be in a buffer that is used again; a call
 * with a NULL name is ignored. */
#ifndef RANKTRACE_REGIONS_H
#define RANKTRACE_REGIONS_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A region ends on the thread that began it. Its end also ends any region begun inside it. */
void ranktrace_region_begin(const char *name);
void ranktrace_region_end(const char *name);

/* Records the value that a quantity of the program's has now, such as a residual. */
void ranktrace_metric(const char *name, double value);

/* Stop and restart recording on all threads of the process. They do not nest. */
void ranktrace_pause(void);
void ranktrace_resume(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}

namespace ranktrace
{
/* A region that lasts as long as this object, and so also ends with an exception. The name must
 * last that long. */
class region
{
  public:
    __attribute__((always_inline, no_instrument_function)) explicit region(const char *name)
        : name_(name)
    {
        ranktrace_region_begin(name_);
    }
    __attribute__((always_inline, no_instrument_function)) ~region()
    {
        ranktrace_region_end(name_);
    }
    region(const region &) = delete;
    region &operator=(const region &) = delete;

  private:
    const char *name_;
};
} // namespace ranktrace
#endif

#endif
