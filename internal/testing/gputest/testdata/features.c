// A kernel for each thing that a GPU has beside arithmetic. No result depends on the order of the threads.
#include "device.h"

#define ADD(place, x) __atomic_fetch_add(place, x, __ATOMIC_RELAXED)

KERNEL void positions(uint32_t *out) {
  uint32_t at = 0, packed = 0;
  for (int axis = 2; axis >= 0; axis--) {
    at = (at * grid_size(axis) + block_id(axis)) * block_size(axis) + thread_id(axis);
    packed = packed << 8 | block_id(axis) << 4 | thread_id(axis);
  }
  out[at] = packed;
}

struct mixed {
  int8_t small;
  int16_t pair[3];
  double real;
  uint64_t large;
};

KERNEL void arguments(int8_t a, uint16_t b, _Bool c, double d, uint8_t e, int64_t f, float g, int64_t *out) {
  out[THREAD] = a * THREAD + b + (c ? f : e) + (int64_t)(d * g);
}

KERNEL void exchanges(const uint32_t *restrict x, uint32_t *restrict sums, uint32_t *restrict votes) {
  uint32_t sum = x[INDEX];
  for (uint32_t step = 16; step; step /= 2) sum += shuffle(sum, THREAD % 32 ^ step);
  sums[INDEX] = sum;
  votes[INDEX] = ballot(x[INDEX] & 4);
}

#define UPDATES(T, S, place, x)                                                                \
  do {                                                                                         \
    T *at = place, seen = __atomic_load_n(at + 9, __ATOMIC_ACQUIRE);                           \
    ADD(at, x);                                                                                \
    __atomic_fetch_sub(at + 1, x, __ATOMIC_ACQ_REL);                                           \
    __atomic_fetch_and(at + 2, x | 0x55, __ATOMIC_SEQ_CST);                                    \
    __atomic_fetch_or(at + 3, x & 0x55, __ATOMIC_RELEASE);                                     \
    __atomic_fetch_xor(at + 4, x, __ATOMIC_RELAXED);                                           \
    __atomic_fetch_min(at + 5, x, __ATOMIC_RELAXED);                                           \
    __atomic_fetch_max(at + 6, x, __ATOMIC_RELAXED);                                           \
    __atomic_fetch_min((S *)at + 7, x, __ATOMIC_RELAXED);                                      \
    __atomic_fetch_max((S *)at + 8, x, __ATOMIC_RELAXED);                                      \
    while (!__atomic_compare_exchange_n(at + 9, &seen, seen * 3, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) { \
    }                                                                                          \
    ADD(at + 10, __atomic_exchange_n(at + 11, 7, __ATOMIC_RELAXED));                           \
    __atomic_store_n(at + 12, 9, __ATOMIC_RELEASE);                                            \
  } while (0)

#define ATOMICS(name, T, S)                        \
  KERNEL void name(const T *x, T *out) {           \
    SHARED T local[16];                            \
    if (THREAD < 16) local[THREAD] = x[THREAD];    \
    sync_threads();                                \
    UPDATES(T, S, out, x[THREAD]);                 \
    UPDATES(T, S, (T *)local, x[THREAD]);          \
    __atomic_thread_fence(__ATOMIC_SEQ_CST);       \
    sync_threads();                                \
    if (THREAD < 16) out[16 + THREAD] = local[THREAD]; \
  }

ATOMICS(atomics8, uint8_t, int8_t)
ATOMICS(atomics16, uint16_t, int16_t)
ATOMICS(atomics32, uint32_t, int32_t)
ATOMICS(atomics64, uint64_t, int64_t)

KERNEL void float_atomics(float *single, double *wide) {
  SHARED float local;
  if (THREAD == 0) local = 0;
  sync_threads();
  ADD((float *)&local, (float)THREAD);
  ADD(wide, (double)THREAD);
  sync_threads();
  ADD(single, local);
}

static CONSTANT uint16_t primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
uint32_t first[4] = {1, 2, 3, 4}, second[4] = {50, 60};
uint32_t *rows[3] = {first, second + 1, first + 2};

// One pointer reaches global, shared or private memory, as the thread has it.
KERNEL void spaces(const uint32_t *x, uint32_t *out) {
  SHARED uint32_t local[64];
  uint32_t own[8];
  for (int i = 0; i < 8; i++) own[i] = x[THREAD] >> i;
  local[THREAD] = primes[x[THREAD] % 8];
  out[THREAD] = rows[THREAD % 3][THREAD & 1];
  uint32_t *any = THREAD % 3 == 0 ? &out[THREAD] : THREAD % 3 == 1 ? (uint32_t *)&local[THREAD] : &own[x[THREAD] % 8];
  *any += 1000;
  ADD(any, 5);
  out[THREAD] += local[THREAD] * 3 + own[THREAD % 8];
}

KERNEL void transfers(const uint8_t *x, uint8_t *out) {
  uint8_t *mine = out + 128 * THREAD;
  uint32_t n = x[THREAD] % 40;
  __builtin_memset(mine, THREAD, n);
  __builtin_memcpy(mine + 40, x + THREAD, n);
  __builtin_memmove(mine + 30 + THREAD % 20, mine + 40, n);
  ((struct mixed *)mine)[4] = ((const struct mixed *)x)[THREAD % 4];
}

__attribute__((noinline)) static struct mixed blend(struct mixed m, int8_t by, _Bool flip) {
  m.pair[by & 1] += by;
  m.large ^= flip ? -1 : m.small;
  return m;
}

KERNEL void calls(const struct mixed *x, int64_t *out) {
  struct mixed before = x[THREAD], after = blend(before, THREAD - 20, THREAD & 2);
  out[THREAD] = after.pair[0] + after.pair[1] * 3 + after.large + before.pair[0] * 5 + before.large * 7;
}

// Lanes leave two loops at different times, by three ways, and take values with them.
KERNEL void exits(uint32_t limit, const uint32_t *restrict x, uint32_t *restrict out) {
  uint32_t n = x[THREAD] % 1000 + 1, round = 0, step = 0;
  for (; round < limit; round++) {
    for (step = 0; step < round * 3; step++) {
      n = n & 1 ? 3 * n + 1 : n / 2;
      if (n == 1) goto done;
      if (n % 37 == 0) return;
      if (n % 5 == 0) break;
    }
  }
done:
  out[THREAD] = n << 16 | round << 8 | step;
}
