// Prints the worst error of each function in ulp, and its operands. A wrong special value counts as infinite.
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next(void) {
  static uint64_t state = 1;
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static double unit(void) { return (next() >> 11) * 0x1p-52 - 1; }

enum { KINDS = 10 };

// The kinds: any bits, the special values, neighbours of 1 and of quarter turns, halves, and ranges of several sizes.
static double operand(long kind, int is_float) {
  static const double specials[] = {0,       INFINITY,     NAN,     1,       2,            3,      0.5,
                                    FLT_MAX, FLT_TRUE_MIN, FLT_MIN, DBL_MAX, DBL_TRUE_MIN, DBL_MIN, 0x1p53 - 1};
  union { uint64_t bits; double wide; float narrow; } any = {next()};
  switch (kind % KINDS) {
  case 0: return is_float ? any.narrow : any.wide;
  case 1: return copysign(specials[next() % 14], unit());
  case 2: return 1 + ldexp(unit(), -(int)(next() % 40));
  case 3: return next() % (is_float ? 1950 : 1000000) * 1.57079632679489661923L;
  case 4: return unit() * (is_float ? 160 : 1100);
  case 5: return unit() * (is_float ? 3000 : 1.5e6);
  case 6: return ldexp(unit(), -(int)(next() % 60));
  case 7: return rint(unit() * 40) / 2;
  case 8: return unit() * 7;
  }
  return unit() * 1.5;
}

// Every other round, the second operand is one that spreads pow's results over the whole range.
static double second(long round, double x, int is_float) {
  if (round / KINDS % 2) return operand(round / KINDS / 2, is_float);
  return unit() * (is_float ? 105 : 750) / log(fabs(x));
}

#define UNARY(fn, x, y) fn##l(x)
#define BINARY(fn, x, y) fn##l(x, y)
#define MEASURE(arity, fn, type, digits, least_exponent)                                           \
  {                                                                                                \
    void weft_##fn##_##type(type *, type *);                                                       \
    double worst = 0, at[2] = {0};                                                                 \
    for (long round = 0; round < rounds; round++) {                                                \
      type x[8], y[8], got[8];                                                                     \
      for (int i = 0; i < 8; i++) {                                                                \
        got[i] = x[i] = operand(round, digits == 24);                                              \
        y[i] = second(round, x[i], digits == 24);                                                  \
      }                                                                                            \
      weft_##fn##_##type(got, y);                                                                  \
      for (int i = 0; i < 8; i++) {                                                                \
        long double exact = arity(fn, x[i], y[i]);                                                 \
        type want = exact;                                                                         \
        double error = isnan(want) ? !isnan(got[i]) : memcmp(&want, &got[i], sizeof want) != 0;    \
        if (error && isfinite(want) && isfinite(got[i]) && exact != 0)                             \
          error = ldexpl(fabsl(got[i] - exact), digits - 1 - fmax(ilogbl(exact), least_exponent)); \
        else if (error)                                                                            \
          error = INFINITY;                                                                        \
        if (error > worst) worst = error, at[0] = x[i], at[1] = y[i];                              \
      }                                                                                            \
    }                                                                                              \
    printf(#fn "_" #type " %.2f %a,%a\n", worst, at[0], at[1]);                                    \
  }
#define BOTH(arity, fn) MEASURE(arity, fn, float, 24, -126) MEASURE(arity, fn, double, 53, -1022)

int main(int argc, char **argv) {
  long rounds = atol(argv[1]);
  BOTH(UNARY, exp) BOTH(UNARY, exp2) BOTH(UNARY, log) BOTH(UNARY, log2) BOTH(UNARY, log1p) BOTH(UNARY, sin)
  BOTH(UNARY, cos) BOTH(UNARY, tanh) BOTH(UNARY, erf) BOTH(BINARY, pow) BOTH(BINARY, atan2)
}
