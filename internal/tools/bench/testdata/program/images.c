// A whole program: it encodes a picture as PNG and as JPEG, decodes both, and prints a checksum.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_NO_SIMD
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 768, CHANNELS = 3, BYTES = SIDE * SIDE * CHANNELS, ROUNDS = 2 };

static unsigned char picture[BYTES], file[2 * BYTES];
static int file_size;

static void append(void *unused, void *data, int size) {
  memcpy(file + file_size, data, size);
  file_size += size;
}

static unsigned decode(unsigned checksum) {
  int width, height, channels;
  unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
  for (int i = 0; i < BYTES; i += 7) checksum = (checksum << 1 | checksum >> 31) ^ pixels[i];
  stbi_image_free(pixels);
  file_size = 0;
  return checksum;
}

int main(void) {
  unsigned noise = 1, checksum = 0;
  for (int i = 0; i < BYTES; i++) {
    noise = noise * 1664525 + 1013904223;
    picture[i] = i / CHANNELS % SIDE / 3 + i / (CHANNELS * SIDE) * (i % CHANNELS) + (noise >> 29);
  }
  for (int round = 0; round < ROUNDS; round++) {
    stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
    checksum = decode(checksum);
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 90);
    checksum = decode(checksum);
  }
  printf("%u\n", checksum);
}
