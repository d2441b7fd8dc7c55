// Typical kernels, for blocks of 256 threads.
#include "device.h"

typedef float float4 __attribute__((ext_vector_type(4)));

KERNEL void saxpy(uint32_t n, float a, const float *restrict x, float *restrict y) {
  if (INDEX < n) y[INDEX] += a * x[INDEX];
}
KERNEL void add_float4(const float4 *restrict x, const float4 *restrict y, float4 *restrict out) {
  out[INDEX] = x[INDEX] + y[INDEX];
}
KERNEL void quantize(const float *restrict x, uint8_t *restrict out, int8_t *restrict centered) {
  float v = __builtin_fminf(__builtin_fmaxf(x[INDEX], 0), 255);
  out[INDEX] = (uint8_t)v;
  centered[INDEX] = (int8_t)(v - 128);
}
// `layout` is the same in every thread; `packed` is not.
KERNEL void unpack_fields(int32_t layout, const uint32_t *restrict packed, int32_t *restrict out) {
  int32_t bias = (int32_t)((uint32_t)layout << 20) >> 24, scale = (uint32_t)layout >> 12 & 127;
  uint32_t word = packed[INDEX];
  out[INDEX] = ((int32_t)(word << 17) >> 22) * scale + (word >> 3 & 15) + bias;
}
KERNEL void escape_time(uint32_t limit, const float *restrict x, const float *restrict y, uint32_t *restrict out) {
  float cr = x[INDEX], ci = y[INDEX], zr = 0, zi = 0;
  uint32_t steps = 0;
  for (; steps < limit && zr * zr + zi * zi < 4; steps++) {
    float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
  }
  out[INDEX] = steps;
}
KERNEL void block_sum(const uint32_t *restrict x, uint32_t *total) {
  SHARED uint32_t partial[256];
  partial[THREAD] = x[INDEX];
  for (uint32_t half = 128; half; half /= 2) {
    sync_threads();
    if (THREAD < half) partial[THREAD] += partial[THREAD + half];
  }
  if (THREAD == 0) __atomic_fetch_add(total, partial[0], __ATOMIC_RELAXED);
}
KERNEL void tiled_matmul(uint32_t n, const float *restrict a, const float *restrict b, float *restrict out) {
  SHARED float tile_a[16][16], tile_b[16][16];
  uint32_t x = THREAD % 16, y = THREAD / 16, row = block_id(1) * 16 + y, column = block_id(0) * 16 + x;
  float sum = 0;
  for (uint32_t k = 0; k < n; k += 16) {
    tile_a[y][x] = a[row * n + k + x];
    tile_b[y][x] = b[(k + y) * n + column];
    sync_threads();
    for (int i = 0; i < 16; i++) sum += tile_a[y][i] * tile_b[i][x];
    sync_threads();
  }
  out[row * n + column] = sum;
}
KERNEL void sparse_rows(const uint32_t *restrict starts, const uint32_t *restrict columns, const double *restrict values,
                              const double *restrict x, double *restrict out) {
  double sum = 0;
  for (uint32_t i = starts[INDEX]; i < starts[INDEX + 1]; i++) sum += values[i] * x[columns[i]];
  out[INDEX] = sum;
}
KERNEL void buckets(uint32_t count, const uint64_t *restrict keys, uint32_t *restrict bucket, float *restrict weight) {
  uint64_t hash = keys[INDEX] * 0x9e3779b97f4a7c15u;
  bucket[INDEX] = (uint32_t)(hash >> 32) % count;
  weight[INDEX] = 1 / __builtin_sqrtf((float)hash);
}
