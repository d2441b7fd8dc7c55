// What converters of C to Go's assembly break on: constant pools, jump tables, calls, memcpy and variables.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

__attribute__((noinline)) float curve(float x) { return x * 0.25f + 1.5f; }

void apply_curve(float *restrict out, const float *restrict in, size_t n) {
  for (size_t i = 0; i < n; i++) out[i] = curve(in[i]) + __builtin_fabsf(in[i]);
}

int64_t interpret(const uint8_t *code, int32_t n, int64_t x) {
  for (int32_t i = 0; i < n; i++) switch (code[i]) {
      case 0: x += 7; break;
      case 1: x *= 3; break;
      case 2: x ^= 0x55; break;
      case 3: x -= i; break;
      case 4: x <<= 1; break;
      case 5: x = -x; break;
      case 6: return x;
    }
  return x;
}

static const char *const names[] = {"zero", "one", "two"};
static uint16_t calls;

uint16_t spell(char *out, uint8_t digit, size_t length, bool pad) {
  char buffer[300];
  memset(buffer, pad ? '.' : 0, sizeof buffer);
  memcpy(buffer + 1, names[digit], length);
  memmove(buffer, buffer + 1, 200 + length);
  memcpy(out, buffer, length + 2);
  return ++calls;
}

bool is_negative(int8_t a, double b) { return a * b < 0; }

struct span { int32_t *data; int64_t length; };

int32_t *span_at(const struct span *s, int64_t i) { return s->data + i; }
