#include <fenv.h>
#include <math.h>
#include <stdio.h>

void round_up(void) { fesetround(FE_UPWARD); }
void round_down(void) { fesetround(FE_DOWNWARD); }
void clear(void) { feclearexcept(FE_ALL_EXCEPT); }
int raised(void) { return fetestexcept(FE_ALL_EXCEPT); }

int merged(void), deleted(double), deleted_call(double);
int speculated(double, _Bool, double *), repeated(double), fused(double);

int main(void) {
  double place;
  if (fused(1 + 0x1p-30)) puts("fused");
  if (deleted(0)) puts("deleted");
  if (deleted_call(2)) puts("deleted, as a call");
  if (speculated(0, 0, &place)) puts("speculated");
  if (repeated(NAN)) puts("repeated");
  if (merged()) puts("merged");
  return 0;
}
