/* Shares a large job among threads. On Windows, the calling thread does it all. */
#ifndef TFCOMPAT_THREADS_H
#define TFCOMPAT_THREADS_H

#include "base.h"

typedef void Task(const void *context, size_t begin, size_t end);

/* Runs `task` on ranges that together cover 0 to `count`, and returns when all are done.
   `bytes`, the memory that the whole job writes, decides how many threads are worth waking.
   Any thread may call this, also after a fork. */
void parallel_for(Task *task, const void *context, size_t count, size_t bytes);

/* The most threads for one job, the caller included. Setting 0 restores the default. */
size_t get_threads(void);
void set_threads(size_t count);

#endif
