// How the program's threads order one another, so that the judge knows whose waits for the device each may rely on.
#pragma once

#include <pthread.h>
#include <stdint.h>

#include <atomic>

typedef uint64_t word;

// Threads share places in a clock once there are more of them, which can only hide a race.
const word PLACES = 32, HOST_FUNCTIONS = PLACES - 1, HOST_FUNCTION_THREAD = 1ull << 32;
// Linux's usual size. The default would follow the first thread's stack, of which only a few fit.
const word THREAD_STACK = 8 << 20;
// For each place, the time up to which its threads' doings come before.
struct Clock { word times[PLACES]; };
struct Thread { word number, place, time, is_alone; Clock seen; };

extern thread_local Thread __warpgrade_thread;
// While it is set, the locks that are taken are our own or the unwinder's.
extern thread_local bool __warpgrade_is_ours;
const Thread &__warpgrade_thread_now();
// The threads that run side by side.
extern std::atomic<word> __warpgrade_living;
// Whether a host function is in a call that may block, such as the taking of a lock.
extern std::atomic<bool> __warpgrade_host_function_locks;

extern "C" int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
