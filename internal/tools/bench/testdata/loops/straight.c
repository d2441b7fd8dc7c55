// Work that lies side by side within one iteration: bodies unrolled by hand, small records, and lanes of state.
// options: unclocked
#include <stdint.h>

uint32_t checksum_by_four(long n, const uint8_t x[restrict n]) {
  uint32_t s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (long i = 0; i + 3 < n; i += 4) s0 += x[i], s1 += x[i + 1], s2 += x[i + 2], s3 += x[i + 3];
  return (s0 + s1) + (s2 + s3);
}
void axpy_by_four(long n, float a, float y[restrict n], const float x[restrict n]) {
  for (; n >= 4; n -= 4, x += 4, y += 4) {
    y[0] += a * x[0];
    y[1] += a * x[1];
    y[2] += a * x[2];
    y[3] += a * x[3];
  }
}
void four_filters(long n, float out[restrict 4 * n], const float x[restrict 4 * n]) {
  float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
  for (long i = 0; i < n; i++, x += 4, out += 4) {
    out[0] = s0 = 0.75f * s0 + x[0];
    out[1] = s1 = 0.5f * s1 + x[1];
    out[2] = s2 = 0.25f * s2 + x[2];
    out[3] = s3 = 0.125f * s3 + x[3];
  }
}
void quaternion_products(long n, float out[restrict 4 * n], const float p[restrict 4 * n], const float q[restrict 4 * n]) {
  for (long i = 0; i < n; i++, out += 4, p += 4, q += 4) {
    out[0] = p[0] * q[0] - p[1] * q[1] - p[2] * q[2] - p[3] * q[3];
    out[1] = p[0] * q[1] + p[1] * q[0] + p[2] * q[3] - p[3] * q[2];
    out[2] = p[0] * q[2] - p[1] * q[3] + p[2] * q[0] + p[3] * q[1];
    out[3] = p[0] * q[3] + p[1] * q[2] - p[2] * q[1] + p[3] * q[0];
  }
}
void scatter_forces(long n, float bodies[restrict 4 * n], const int32_t idx[restrict n], const float force[restrict 4 * n]) {
  for (long i = 0; i < n; i++, force += 4) {
    float *body = bodies + 4 * idx[i];
    body[0] += force[0], body[1] += force[1], body[2] += force[2], body[3] += force[3];
  }
}
void hash_lanes(long n, uint32_t state[restrict 8], const uint32_t x[restrict 8 * n]) {
  for (long i = 0; i < n; i++)
    for (int lane = 0; lane < 8; lane++) {
      uint32_t v = state[lane] ^ x[8 * i + lane];
      state[lane] = (v << 5 | v >> 27) + 0x9e3779b9;
    }
}
void undo_pixel_deltas(long n, uint8_t row[restrict 4 * n + 4]) {
  for (long i = 0; i < n; i++, row += 4) row[4] += row[0], row[5] += row[1], row[6] += row[2], row[7] += row[3];
}
void channel_peaks(long n, int16_t peak[restrict 8], const int16_t x[restrict 8 * n]) {
  for (long i = 0; i < n; i++)
    for (int channel = 0; channel < 8; channel++)
      if (x[8 * i + channel] > peak[channel]) peak[channel] = x[8 * i + channel];
}
