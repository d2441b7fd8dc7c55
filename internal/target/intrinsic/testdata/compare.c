// Prints the name of each function of names.h whose two versions write different bytes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct __attribute__((aligned(64))) inputs {
  unsigned char bits[8][64];
  float floats[8][16];
  double doubles[8][8];
};
typedef void version(struct inputs *in, char *out);
#define EACH(name) version weft_##name, llvm_##name;
#include "names.h"
#undef EACH

// Integers are random, small or extreme. Floats are no NaNs, whose payload depends on the order of the operands.
static void fill(struct inputs *in, int trial) {
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 64; j++) {
      int small = j % (1 << trial % 5) ? 0 : rand() % 40, extreme = "\0\xff\x80\x7f"[rand() % 4];
      in->bits[i][j] = trial % 3 == 0 ? rand() : trial % 3 == 1 ? extreme : small;
      in->floats[i][j / 4] = (rand() % 2001 - 1000) / (trial % 2 ? 4.0f : 7.0f);
      in->doubles[i][j / 8] = (rand() % 2001 - 1000) / (trial % 2 ? 4.0 : 7.0);
    }
}

static void compare(const char *name, struct inputs *in, int trials, version *ours, version *theirs) {
  for (int trial = 0; trial < trials; trial++) {
    _Alignas(64) char got[512] = {0}, want[512] = {0};
    ours(&in[trial], got), theirs(&in[trial], want);
    if (memcmp(got, want, sizeof got)) {
      puts(name);
      return;
    }
  }
}

int main(void) {
  enum { TRIALS = 30 };
  static struct inputs in[TRIALS];
  for (int trial = 0; trial < TRIALS; trial++) fill(&in[trial], trial);
#define EACH(name) compare(#name, in, TRIALS, weft_##name, llvm_##name);
#include "names.h"
}
