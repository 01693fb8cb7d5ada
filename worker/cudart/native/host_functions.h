// Functions that a stream runs on the host, one at a time, each on a thread of its own as on a card.
#pragma once

#include <pthread.h>

#include "threads.h"

// The caller waits for it, unless it blocks or takes more than `patience` milliseconds. Then the answer is false, and
// its thread calls `__warpgrade_returned` once it has returned.
bool __warpgrade_run_host_function(word function, word first, word third, word patience);
void __warpgrade_returned();

// A host function that is being waited for speaks to the judge in its caller's turn. This locks and gives the mutex
// that keeps the caller waiting meanwhile. Any other thread gets null.
pthread_mutex_t *__warpgrade_borrow_turn();
