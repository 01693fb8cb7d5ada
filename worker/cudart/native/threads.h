// How the program's threads order one another, so that the judge knows whose waits for the device each may rely on.
#pragma once

#include <stdint.h>

typedef uint64_t word;

// Threads share places in a clock once there are more of them, which can only hide a race.
const word PLACES = 32, HOST_FUNCTIONS = PLACES - 1;
// For each place, the time up to which its threads' doings come before.
struct Clock { word times[PLACES]; };
struct Thread { word number, place, time, is_alone; Clock seen; };

extern thread_local Thread __warpgrade_thread;
// While it is set, the locks that are taken are our own or the unwinder's.
extern thread_local bool __warpgrade_is_ours;
const Thread &__warpgrade_thread_now();
