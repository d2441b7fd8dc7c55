// Runs each record of standard input in every rounding mode, and writes the results and the exception flags.
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>

extern void (*const functions[])(void *out, const void *in);

int main(void) {
  static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  static const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  static _Alignas(64) unsigned char in[1024], out[1024];
  struct { uint16_t function, in, out; } record;
  while (fread(&record, sizeof record, 1, stdin) == 1 && fread(in, record.in, 1, stdin) == 1) {
    for (int mode = 0; mode < 4; mode++) {
      fesetround(modes[mode]);
      feclearexcept(FE_ALL_EXCEPT);
      functions[record.function](out, in);
      int raised = fetestexcept(FE_ALL_EXCEPT), bits = 0;
      for (int i = 0; i < 5; i++) bits |= !!(raised & flags[i]) << i;
      fwrite(out, record.out, 1, stdout);
      putchar(bits);
    }
  }
  return 0;
}
