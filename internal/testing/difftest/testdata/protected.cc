// A library that reaches its code by every kind of indirect branch, and unwinds through signed frames.

#define OPAQUE __attribute__((noinline))

extern "C" {
int _setjmp(void *) __attribute__((returns_twice));
void longjmp(void *, int) __attribute__((noreturn));
}

static volatile int sink;

static OPAQUE int leaf(int x) { return x + 1; }
static OPAQUE int withFrame(int x) { return leaf(x) * leaf(sink); }
static int (*volatile callees[])(int) = {leaf, withFrame};

static OPAQUE int tailCall(int x) {
  volatile char large[1 << 16]; // so that the epilogue has work to do
  large[sink] = 1;
  return callees[x & 1](x);
}

static OPAQUE int bySwitch(int x) {
  switch (x) {
  case 0: return leaf(10);
  case 1: sink = 0; return 20;
  case 2: return withFrame(30);
  case 3: return sink + 40;
  case 4: return leaf(sink) + 50;
  case 5: return withFrame(sink) + 60;
  }
  return 0;
}

static OPAQUE int byGoto(int x) {
  static void *volatile labels[] = {&&first, &&second};
  goto *labels[x];
first:
  return leaf(1);
second:
  return withFrame(2);
}

static OPAQUE int byLongjmp() {
  static long state[64];
  if (_setjmp(state)) return 7;
  longjmp(state, 1);
}

struct Cleanup {
  ~Cleanup() { cleanups = cleanups + 1; }
  static inline volatile int cleanups;
};

static OPAQUE int throwing(int depth) {
  if (depth > 100) return 0; // an exit that comes before the throw
  Cleanup cleanup;
  if (depth == 0) throw 5;
  return throwing(depth - 1) + sink;
}

static OPAQUE int byException() {
  try {
    return throwing(sink + 3);
  } catch (int thrown) {
    return thrown * Cleanup::cleanups;
  }
}

static OPAQUE void *caller() { return __builtin_return_address(0); }

extern "C" void run(int *results) {
  *results++ = callees[0](1) + callees[1](2);
  *results++ = tailCall(sink + 4) + tailCall(sink + 5);
  *results = 0;
  for (int i = sink; i < 6; i++) *results += bySwitch(i);
  *++results = byGoto(sink) + byGoto(sink + 1);
  *++results = byLongjmp();
  *++results = byException();
  *++results = (unsigned long)caller() - (unsigned long)run < 4096;
}

extern "C" void overwriteReturnAddress(void (*with)()) {
  ((void (*volatile *)())__builtin_frame_address(0))[1] = with;
}
