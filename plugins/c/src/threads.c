#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* sched_getaffinity */
#endif
#include "threads.h"

#ifdef _WIN32

void parallel_for(Task *task, const void *context, size_t count, size_t bytes) {
    (void)bytes;
    task(context, 0, count);
}

size_t get_threads(void) { return 1; }
void set_threads(size_t count) { (void)count; }

#else

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_DEFAULT_THREADS = 8, /* A few threads already fill the path to memory. */
    MOST_THREADS = 64,
    BYTES_PER_THREAD = 1 << 20,
    PIECES_PER_THREAD = 16,
    IDLE_SECONDS = 1, /* Then a worker ends, so that a quiet process has no threads of ours. */
    SPINS = 200,
};

/* Each thread starts on a share of its own, which keeps threads off each other's pages and
   cache lines, and then helps with the rest. So a worker that wakes late delays nobody. */
typedef struct {
    Task *task;
    const void *context;
    size_t count, threads, share, piece;
    size_t joined; /* Guarded by the pool's lock. */
    atomic_size_t working;
    atomic_size_t taken[MOST_THREADS]; /* Of each share. */
} Job;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, finished;
    Job *job; /* One at a time: a caller that finds the pool busy works alone. */
    size_t workers;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0};

static atomic_size_t chosen_threads;

void set_threads(size_t count) { chosen_threads = min_size(count, MOST_THREADS); }

static size_t usable_cpus(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (size_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

size_t get_threads(void) {
    size_t chosen = chosen_threads;
    return chosen ? chosen : min_size(usable_cpus(), MOST_DEFAULT_THREADS);
}

static void work_on(Job *job, size_t own_share) {
    for (size_t i = 0; i < job->threads; i++) {
        size_t share = (own_share + i) % job->threads;
        size_t first = share * job->share, end = min_size(first + job->share, job->count), begin;
        while ((begin = first + atomic_fetch_add(&job->taken[share], job->piece)) < end)
            job->task(job->context, begin, min_size(begin + job->piece, end));
    }
}

static bool has_vacancy(void) { return pool.job && pool.job->joined < pool.job->threads; }

static void *run_worker(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (bool idle = false; has_vacancy() || !idle;) {
        if (!has_vacancy()) {
            struct timespec deadline;
            clock_gettime(CLOCK_REALTIME, &deadline);
            deadline.tv_sec += IDLE_SECONDS;
            idle = pthread_cond_timedwait(&pool.posted, &pool.lock, &deadline) != 0;
            continue;
        }
        Job *job = pool.job;
        size_t share = job->joined++;
        job->working++;
        pthread_mutex_unlock(&pool.lock);
        work_on(job, share);
        pthread_mutex_lock(&pool.lock);
        if (--job->working == 0) pthread_cond_signal(&pool.finished);
        idle = false;
    }
    pool.workers--;
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

/* Workers block all signals, which leaves Ctrl-C to the program's own threads. If one cannot
   start, the others do its share. */
static void start_workers(size_t count) {
    if (pool.workers >= count) return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    for (; pool.workers < count && !pthread_create(&thread, NULL, run_worker, NULL); pool.workers++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A forked child has none of the other threads, whatever they were holding. */
static void forget_pool(void) {
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.posted, NULL);
    pthread_cond_init(&pool.finished, NULL);
    pool.job = NULL;
    pool.workers = 0;
}

/* At load, not at first use: a fork that is already under way would miss the handler. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_pool);
}

static bool post(Job *job) {
    pthread_mutex_lock(&pool.lock);
    bool is_free = !pool.job;
    if (is_free) {
        pool.job = job;
        start_workers(job->threads - 1);
    }
    pthread_mutex_unlock(&pool.lock);
    for (size_t i = 1; is_free && i < job->threads; i++) pthread_cond_signal(&pool.posted);
    return is_free;
}

static void finish(Job *job) {
    /* The last pieces usually end sooner than a sleeping thread could wake. */
    for (int i = 0; i < SPINS && job->working; i++) sched_yield();
    pthread_mutex_lock(&pool.lock);
    job->joined = job->threads;
    while (job->working) pthread_cond_wait(&pool.finished, &pool.lock);
    pool.job = NULL;
    pthread_mutex_unlock(&pool.lock);
}

void parallel_for(Task *task, const void *context, size_t count, size_t bytes) {
    size_t threads = min_size(count, bytes / BYTES_PER_THREAD);
    if (threads > 1) threads = min_size(threads, get_threads());
    if (threads > 1) {
        size_t share = divide_up(count, threads), piece = divide_up(share, PIECES_PER_THREAD);
        Job job = {task, context, count, threads, share, piece, .joined = 1};
        if (post(&job)) {
            work_on(&job, 0);
            finish(&job);
            return;
        }
    }
    task(context, 0, count);
}

#endif
