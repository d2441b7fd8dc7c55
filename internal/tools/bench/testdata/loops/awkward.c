// Ordinary loops that vectorizers tend to miss.
// options: unclocked
#include <stdint.h>

void total_in_place(long n, int64_t total[1], const int64_t x[n]) {
  for (long i = 0; i < n; i++) total[0] += x[i];
}
void choose_column(long n, int32_t out[restrict n], const int32_t x[restrict n], const int32_t y[restrict n], const int8_t which[restrict n]) {
  for (long i = 0; i < n; i++) out[i] = *(which[i] < 0 ? &x[i] : &y[i]);
}
void unmask_frame(long n, uint8_t payload[restrict n], const uint8_t mask[restrict 4]) {
  for (long i = 0; i < n; i++) payload[i] ^= mask[i % 4];
}
void to_hex(long n, uint8_t out[restrict 2 * n], const uint8_t x[restrict n]) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = "0123456789abcdef"[x[i] >> 4];
    out[2 * i + 1] = "0123456789abcdef"[x[i] & 15];
  }
}
void zero_nulls(long n, int32_t x[restrict n], const uint8_t present[restrict (n + 7) / 8]) {
  for (long i = 0; i < n; i++) x[i] = present[i / 8] & 1 << i % 8 ? x[i] : 0;
}
void double_samples(long n, int16_t out[restrict n], const int16_t x[restrict n]) {
  for (long i = 0; i < n; i++) out[i] = x[i / 2];
}
uint32_t string_hash(long n, const uint8_t text[restrict n]) {
  uint32_t h = 5381;
  for (long i = 0; i < n; i++) h = (h << 5) + h + text[i];
  return h;
}
void count_halvings(long n, int32_t steps[restrict n], const uint32_t x[restrict n]) {
  for (long i = 0; i < n; i++) {
    int count = 0;
    for (uint32_t v = x[i] >> 12; v > 9; v = v / 2 + (v & 1)) count++;
    steps[i] = count;
  }
}
