// A vector clock for each thread and each lock. The linker's --wrap sends here the calls that ORDERS and FORKS name.
#include "threads.h"

#include <errno.h>
#include <sched.h>
#include <stddef.h>

thread_local Thread __warpgrade_thread;
thread_local bool __warpgrade_is_ours;
std::atomic<word> __warpgrade_living{1};
std::atomic<bool> __warpgrade_host_function_locks;

extern "C" void *__real_malloc(size_t);
extern "C" void __real_free(void *);

namespace {

std::atomic<word> now, started, &living = __warpgrade_living;
std::atomic_flag is_merging = ATOMIC_FLAG_INIT;
thread_local bool has_ended;
Clock by_address[1021], for_everyone;
char openmp_barrier, openmp_critical;

Clock &clock_of(word object) { return by_address[object % 1021]; }

void merge(Clock &into, const Clock &from)
{
    if (__warpgrade_is_ours) return;
    while (is_merging.test_and_set(std::memory_order_acquire)) sched_yield();
    for (word n = 0; n < PLACES; n++)
        if (from.times[n] > into.times[n]) into.times[n] = from.times[n];
    is_merging.clear(std::memory_order_release);
}

void release(Clock &into)
{
    Thread &self = __warpgrade_thread;
    self.seen.times[self.place] = ++now;
    merge(into, self.seen);
}

void acquire(const Clock &from) { merge(__warpgrade_thread.seen, from); }

void set_locking(bool is_locking)
{
    if (__warpgrade_thread.place == HOST_FUNCTIONS && !__warpgrade_is_ours)
        __warpgrade_host_function_locks = is_locking;
}

struct Start { void *(*function)(void *); void *argument; Clock seen; };

void *run_thread(void *given)
{
    Start start = *(Start *)given;
    __real_free(given);
    word number = ++started;
    __warpgrade_thread = {number, number % HOST_FUNCTIONS, 0, 0, start.seen};
    // pthread_exit unwinds the stack, so this sees either way of ending.
    struct End { ~End() { release(clock_of((word)pthread_self())), has_ended = true, living--; } } end;
    return start.function(start.argument);
}

struct Region { void (*function)(void *); void *argument; Clock before, after; };

void run_region(Region *region)
{
    acquire(region->before);
    region->function(region->argument);
    release(region->after);
}

}  // namespace

const Thread &__warpgrade_thread_now()
{
    Thread &self = __warpgrade_thread;
    acquire(for_everyone);
    self.time = ++now;
    // What a thread's own destructors wait for comes too late for its last release.
    self.is_alone = living == 1 || has_ended;
    return self;
}

// Weak, since an exercise's host function may start none, and is told so.
extern "C" __attribute__((weak)) int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                           void *(*function)(void *), void *argument)
{
    Start *start = (Start *)__real_malloc(sizeof(Start));
    if (!start) return EAGAIN;
    *start = {function, argument};
    release(start->seen);
    living++;
    pthread_attr_t usual;
    pthread_attr_init(&usual), pthread_attr_setstacksize(&usual, THREAD_STACK);
    int error = __real_pthread_create(thread, attributes ? attributes : &usual, run_thread, start);
    if (error) living--, __real_free(start);
    return error;
}

// Those who find a local static initialised already make no call that we could see.
extern "C" void __real___cxa_guard_release(void *);
extern "C" void __wrap___cxa_guard_release(void *guard)
{
    release(for_everyone);
    __real___cxa_guard_release(guard);
}

#define ORDERS(name, object)                                      \
    extern "C" word __real_##name(word, word, word, word);        \
    extern "C" word __wrap_##name(word a, word b, word c, word d) \
    {                                                             \
        release(clock_of((word)(object)));                        \
        set_locking(true);                                        \
        word result = __real_##name(a, b, c, d);                  \
        set_locking(false);                                       \
        acquire(clock_of((word)(object)));                        \
        return result;                                            \
    }

#define FORKS(name)                                                                                                 \
    extern "C" void __real_##name(void (*)(Region *), Region *, word, word, word, word, word, word);                \
    extern "C" void __wrap_##name(void (*function)(void *), void *argument, word a, word b, word c, word d, word e, \
                                  word f)                                                                           \
    {                                                                                                               \
        Region region = {function, argument};                                                                       \
        release(region.before);                                                                                     \
        __real_##name(run_region, &region, a, b, c, d, e, f);                                                       \
        acquire(region.after);                                                                                      \
    }

ORDERS(pthread_join, a)
ORDERS(pthread_mutex_lock, a)
ORDERS(pthread_mutex_trylock, a)
ORDERS(pthread_mutex_timedlock, a)
ORDERS(pthread_mutex_clocklock, a)
ORDERS(pthread_mutex_unlock, a)
ORDERS(pthread_cond_wait, b)
ORDERS(pthread_cond_timedwait, b)
ORDERS(pthread_cond_clockwait, b)
ORDERS(pthread_rwlock_rdlock, a)
ORDERS(pthread_rwlock_tryrdlock, a)
ORDERS(pthread_rwlock_wrlock, a)
ORDERS(pthread_rwlock_trywrlock, a)
ORDERS(pthread_rwlock_unlock, a)
ORDERS(pthread_barrier_wait, a)
ORDERS(sem_post, a)
ORDERS(sem_wait, a)
ORDERS(sem_trywait, a)
ORDERS(sem_timedwait, a)
ORDERS(GOMP_barrier, &openmp_barrier)
ORDERS(GOMP_loop_end, &openmp_barrier)
ORDERS(GOMP_sections_end, &openmp_barrier)
ORDERS(GOMP_critical_start, &openmp_critical)
ORDERS(GOMP_critical_end, &openmp_critical)
ORDERS(GOMP_critical_name_start, a)
ORDERS(GOMP_critical_name_end, a)
FORKS(GOMP_parallel)
FORKS(GOMP_parallel_sections)
FORKS(GOMP_parallel_loop_static)
FORKS(GOMP_parallel_loop_dynamic)
FORKS(GOMP_parallel_loop_guided)
FORKS(GOMP_parallel_loop_runtime)
FORKS(GOMP_parallel_loop_nonmonotonic_dynamic)
FORKS(GOMP_parallel_loop_nonmonotonic_guided)
FORKS(GOMP_parallel_loop_nonmonotonic_runtime)
FORKS(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
