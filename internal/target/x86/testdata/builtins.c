// Prints the line of each check that fails, of the builtins that are no single vector instruction.
#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <x86intrin.h>

#define CHECK(holds) ((holds) || printf("%d\n", __LINE__))

volatile int one = 1;

int main(void) {
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < 4; i++) {
    fesetround(modes[i]);
    CHECK(FLT_ROUNDS == i);
    __builtin_set_flt_rounds(3 - i);
    CHECK(fegetround() == modes[3 - i] && _MM_GET_ROUNDING_MODE() == modes[3 - i] << 3);
  }
  fesetround(FE_TONEAREST);

  static volatile _Atomic __int128 wide;
  __int128 big = (__int128)one << 64, expected = 5;
  wide = big - 1, wide += 2;
  CHECK(wide == big + 1);
  CHECK(!__c11_atomic_compare_exchange_strong(&wide, &expected, 7, 5, 5) && expected == big + 1);
  CHECK(__c11_atomic_compare_exchange_strong(&wide, &expected, big + 7, 5, 5));
  CHECK(__c11_atomic_exchange(&wide, 3, 5) == big + 7 && wide == 3);

  void **self = __builtin_thread_pointer();
  CHECK(*self == self);
  __builtin___clear_cache((char *)self, (char *)self + 1);
  _mm_pause(), _mm_sfence(), _mm_lfence(), _mm_clflush(self);
  unsigned long long before = __rdtsc(), low, high;
  CHECK(__builtin_readcyclecounter() - before < 1ULL << 40);

  unsigned char carry = _addcarry_u64(_addcarry_u64(0, -1ULL, one, &low), -1ULL, 0, &high);
  CHECK(carry == 1 && low == 0 && high == 0);
  carry = _subborrow_u64(_subborrow_u64(0, 0, one, &low), 5, 0, &high);
  CHECK(carry == 0 && low == -1ULL && high == 4);
  __m128i x = _mm_set1_epi32(one);
  CHECK(_mm_testz_si128(x, _mm_set1_epi32(2)) && !_mm_testz_si128(x, x));
}
