// Prints the line of each check of a builtin that fails.
#include <arm_acle.h>
#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define CHECK(holds) ((holds) || printf("%d\n", __LINE__))

static const unsigned __int128 step = ((unsigned __int128)1 << 64) + 1;
static _Atomic unsigned __int128 wide;
static int torn, narrow;

// Both halves always count alike, so a value whose halves differ was not read at once.
static void *count(void *self) {
  for (int i = 0; i < 5000; i++) {
    wide += step;
    unsigned __int128 seen = wide;
    torn |= (unsigned long)seen != (unsigned long)(seen >> 64);
    while (__builtin_arm_stlex(__builtin_arm_ldaex(&narrow) + 1, &narrow)) {
    }
  }
  return __builtin_thread_pointer();
}

static void atomics(void) {
  pthread_t other;
  void *theirs;
  pthread_create(&other, 0, count, 0);
  void *ours = count(0);
  pthread_join(other, &theirs);
  CHECK(wide == 10000 * step && !torn && narrow == 10000 && ours != theirs);

  wide = 7 * step;
  unsigned __int128 expected = 7; // only its low half is right
  CHECK(!__c11_atomic_compare_exchange_strong(&wide, &expected, 1, 5, 5) && expected == 7 * step && wide == 7 * step);
  CHECK(__c11_atomic_compare_exchange_strong(&wide, &expected, 1, 5, 5) && wide == 1);
}

static void rounding(void) {
  const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int mode = 0; mode < 4; mode++) {
    fesetround(modes[mode]);
    CHECK(FLT_ROUNDS == mode);
    __builtin_set_flt_rounds(3 - mode);
    CHECK(fegetround() == modes[3 - mode]);
  }
  fesetround(FE_TONEAREST);
}

static void fresh_code(void) {
  const unsigned returns_42[] = {0x52800540, 0xd65f03c0};
  char *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, returns_42, sizeof returns_42);
  __builtin___clear_cache(page, page + sizeof returns_42);
  CHECK(((int (*)(void))page)() == 42);
}

int main(void) {
  atomics(), rounding(), fresh_code();
  unsigned long before = __builtin_readcyclecounter();
  __yield(), __dmb(11), __isb(15), __pldx(1, 0, 0, &narrow);
  CHECK(__builtin_readcyclecounter() >= before);
}
