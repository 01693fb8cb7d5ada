#include "host_functions.h"

#include <time.h>

namespace {

const long MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND;
// A function that is seen in a lock this many milliseconds running waits for another thread.
const word BLOCKED = 3;

struct Call { void (*function)(word, int, word); word first, third; Thread thread; } call;
pthread_mutex_t handover = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_cond_t has_returned = PTHREAD_COND_INITIALIZER;
bool is_awaited;

void perform()
{
    __warpgrade_thread = call.thread;
    __warpgrade_is_ours = false;
    call.function(call.first, 0, call.third);
    __warpgrade_is_ours = true;
}

void *run_thread(void *)
{
    perform();
    pthread_mutex_t *borrowed = __warpgrade_borrow_turn();
    __warpgrade_thread.place = 0;
    if (borrowed) {
        is_awaited = false;
        pthread_cond_signal(&has_returned);
        pthread_mutex_unlock(borrowed);
    } else {
        __warpgrade_returned();
        __warpgrade_living--;
    }
    return nullptr;
}

bool start_thread()
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes), pthread_attr_setstacksize(&attributes, THREAD_STACK);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    return !__real_pthread_create(&thread, &attributes, run_thread, nullptr);
}

void wait_a_millisecond()
{
    timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += MILLISECOND;
    until.tv_sec += until.tv_nsec / SECOND, until.tv_nsec %= SECOND;
    pthread_cond_clockwait(&has_returned, &handover, CLOCK_MONOTONIC, &until);
}

}  // namespace

bool __warpgrade_run_host_function(word function, word first, word third, word patience)
{
    // What it locks tells others of the work before it, but makes none of that known to the thread that queued it.
    Thread caller = __warpgrade_thread;
    call = {(void (*)(word, int, word))function, first, third, caller};
    call.thread.number = HOST_FUNCTION_THREAD, call.thread.place = HOST_FUNCTIONS;

    pthread_mutex_lock(&handover);
    is_awaited = start_thread();
    if (!is_awaited) perform(), __warpgrade_thread = caller;
    for (word waited = 0, blocked = 0; is_awaited && waited < patience && blocked < BLOCKED; waited++) {
        wait_a_millisecond();
        blocked = __warpgrade_host_function_locks ? blocked + 1 : 0;
    }
    bool is_over = !is_awaited;
    is_awaited = false, __warpgrade_living += !is_over;
    pthread_mutex_unlock(&handover);
    return is_over;
}

pthread_mutex_t *__warpgrade_borrow_turn()
{
    if (__warpgrade_thread.place != HOST_FUNCTIONS) return nullptr;
    pthread_mutex_lock(&handover);
    if (is_awaited) return &handover;
    pthread_mutex_unlock(&handover);
    return nullptr;
}
