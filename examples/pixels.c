// Image loops on bytes. Try `weft explain -mcpu=native examples/pixels.ll`.
#include <stdint.h>
#include <stdio.h>

void to_gray(long n, uint8_t *restrict gray, const uint8_t *restrict rgb) {
  for (long i = 0; i < n; i++) gray[i] = (54 * rgb[3 * i] + 183 * rgb[3 * i + 1] + 19 * rgb[3 * i + 2]) >> 8;
}

void brighten(long n, uint8_t *pixels, uint8_t amount) {
  for (long i = 0; i < n; i++) pixels[i] = pixels[i] + amount > 255 ? 255 : pixels[i] + amount;
}

uint32_t distance(long n, const uint8_t *x, const uint8_t *y) {
  uint32_t sum = 0;
  for (long i = 0; i < n; i++) sum += x[i] > y[i] ? x[i] - y[i] : y[i] - x[i];
  return sum;
}

// This one must stay scalar: two pixels may count in the same bin.
void histogram(long n, uint32_t *restrict bins, const uint8_t *restrict pixels) {
  for (long i = 0; i < n; i++) bins[pixels[i]]++;
}

int main(void) {
  enum { N = 1001 };
  static uint8_t rgb[3 * N], gray[N], bright[N];
  static uint32_t bins[256];
  for (int i = 0; i < 3 * N; i++) rgb[i] = i * i / 7;
  to_gray(N, gray, rgb);
  to_gray(N, bright, rgb);
  brighten(N, bright, 100);
  histogram(N, bins, bright);
  printf("brightening moved the image by %u, and made %u pixels white\n", distance(N, gray, bright), bins[255]);
}
