// Prints the worst error of each function in ulp, and its operand. A wrong special value counts as infinite.
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t next(void) {
  static uint64_t state = 1;
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static double unit(void) { return (next() >> 11) * 0x1p-52 - 1; }

// Rounds take turns: any bits, the special values, neighbours of 1 and of quarter turns, and ranges of several sizes.
static double operand(long round, int is_float) {
  static const double specials[] = {0, -0.0, INFINITY, -INFINITY, NAN, 1, -1, FLT_MAX, FLT_TRUE_MIN, DBL_MAX, DBL_TRUE_MIN, DBL_MIN};
  union { uint64_t bits; double wide; float narrow; } any = {next()};
  switch (round % 8) {
  case 0: return is_float ? any.narrow : any.wide;
  case 1: return specials[next() % 12];
  case 2: return 1 + ldexp(unit(), -(int)(next() % 40));
  case 3: return next() % (is_float ? 1950 : 1000000) * 1.57079632679489661923L;
  case 4: return unit() * (is_float ? 110 : 750);
  case 5: return unit() * (is_float ? 3000 : 1.5e6);
  }
  return unit() * 4;
}

#define MEASURE(fn, type, digits, least_exponent)                                                  \
  {                                                                                                \
    void weft_##fn##_##type(type *);                                                               \
    double worst = 0, at = 0;                                                                      \
    for (long round = 0; round < 60000; round++) {                                                 \
      type x[8], y[8];                                                                             \
      for (int i = 0; i < 8; i++) y[i] = x[i] = operand(round, digits == 24);                      \
      weft_##fn##_##type(y);                                                                       \
      for (int i = 0; i < 8; i++) {                                                                \
        long double exact = fn##l(x[i]);                                                           \
        type want = exact;                                                                         \
        double error = isnan(want) ? !isnan(y[i]) : memcmp(&want, &y[i], sizeof want) != 0;        \
        if (error && isfinite(want) && isfinite(y[i]) && exact != 0)                               \
          error = ldexpl(fabsl(y[i] - exact), digits - 1 - fmax(ilogbl(exact), least_exponent));   \
        else if (error)                                                                            \
          error = INFINITY;                                                                        \
        if (error > worst) worst = error, at = x[i];                                               \
      }                                                                                            \
    }                                                                                              \
    printf(#fn "_" #type " %.2f %a\n", worst, at);                                                 \
  }
#define BOTH(fn) MEASURE(fn, float, 24, -126) MEASURE(fn, double, 53, -1022)

int main(void) { BOTH(exp) BOTH(log) BOTH(sin) BOTH(cos) }
