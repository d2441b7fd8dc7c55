// What the drivers share: the arrays, and the least time of a call.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONGEST = 8 * 2100 };

// The arrays start at different places in a page, so that no load is mistaken for an earlier store.
static _Alignas(4096) char memory[4][8 * LONGEST + 1088];

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e9 + t.tv_nsec;
}

// An array named idx has indices, and one named pos has no negative number. No word has all its bits set.
#define ARRAY(T, name, number)                                                            \
  T *name = (T *)memory[number];                                                          \
  for (long i = 0; i < LONGEST; i++)                                                      \
    name[i] = !strcmp(#name, "idx") ? (T)(rand() % n)                                     \
              : (T)0.5              ? (T)(rand() % 800 / 100.0 - 4 * !!strcmp(#name, "pos")) \
                                    : (T)((int64_t)rand() * 4 - (1L << 32) + rand() % 3)

#define TIME(best, calls, call)                           \
  do {                                                    \
    double start = now();                                 \
    for (long i = 0; i < (calls); i++) call;              \
    double each = (now() - start) / (calls);              \
    if (best == 0 || each < best) best = each;            \
  } while (0)
