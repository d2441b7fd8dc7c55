// What the kernels need of a GPU. Under REFERENCE they are plain functions, and the test supplies the rest.
#include <stdint.h>

#ifdef REFERENCE
#define KERNEL
#define SHARED static
#define CONSTANT const
uint32_t thread_id(int axis), block_id(int axis), block_size(int axis), grid_size(int axis);
void sync_threads(void);
#else
#include <gpuintrin.h>
#define KERNEL __gpu_kernel
#define SHARED static __gpu_local __attribute__((loader_uninitialized))
#define CONSTANT __gpu_constant const
#define thread_id __gpu_thread_id
#define block_id __gpu_block_id
#define block_size __gpu_num_threads
#define grid_size __gpu_num_blocks
#define sync_threads __gpu_sync_threads
#endif

#define THREAD thread_id(0)
#define INDEX (block_id(0) * 256 + THREAD)

// Exchanges within each 32 threads, all of which must take part.
#ifdef REFERENCE
static uint32_t lanes[256];
static uint32_t shuffle(uint32_t x, uint32_t lane) {
  lanes[THREAD] = x;
  sync_threads();
  x = lanes[THREAD / 32 * 32 + lane];
  sync_threads();
  return x;
}
static uint32_t ballot(_Bool b) {
  uint32_t mask = 0;
  lanes[THREAD] = b;
  sync_threads();
  for (int i = 0; i < 32; i++) mask |= lanes[THREAD / 32 * 32 + i] << i;
  sync_threads();
  return mask;
}
#else
static uint32_t shuffle(uint32_t x, uint32_t lane) { return __gpu_shuffle_idx_u32(-1, lane, x, 32); }
static uint32_t ballot(_Bool b) { return __gpu_ballot(-1, b) >> (__gpu_lane_id() & 32); }
#endif
