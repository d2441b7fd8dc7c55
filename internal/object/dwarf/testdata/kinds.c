// A variable of each kind, and a frame of each kind.
#include <stdarg.h>

enum level { LOW = -1, HIGH = 7 };
struct bits { unsigned low : 3; int high : 9; union { short word; char bytes[2]; }; };
struct large { long fields[9]; };
typedef int (*callback)(int);

int global = 5;
static const char *const names[] = {"one", "two"};

void stop(void) {}
int twice(int x) { return 2 * x; }

int aligned(int depth, ...) {
  _Alignas(64) int wide = 64 + depth;
  va_list rest;
  va_start(rest, depth);
  int extra = va_arg(rest, int);
  va_end(rest);
  stop();
  return wide + extra;
}

int dynamic(int count, struct large copy, double ratio, int a, int b, int c, int d, int e, int f, int last) {
  int varying[count];
  varying[0] = 8, varying[1] = copy.fields[8];
  return aligned(1, 30) + a + b + c + d + e + f + last + ratio;
}

int main(void) {
  static int calls = 11;
  int shadowed = 1;
  struct bits packed = {5, -100, {.word = 0x4142}};
  enum level level = LOW;
  callback doubling = twice;
  float grid[2][2] = {{1, 2}, {3, 4.5}};
  {
    int shadowed = 2;
    dynamic(2, (struct large){{[8] = 9}}, 0.25, 1, 2, 3, 4, 5, 6, 77);
    calls += shadowed + names[level + 1][0];
  }
  return 0;
}
