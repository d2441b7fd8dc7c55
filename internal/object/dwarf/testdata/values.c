// A variable named vN only ever holds N, so a debugger that shows it with another value is wrong.
#define OPAQUE __attribute__((noinline))

volatile int source = 1;
volatile long sink;
int numbers[40];

OPAQUE int churn(int v3) {
  sink = sink * v3;
  return source + 8;
}

static inline int inlined(int v5, int v12) {
  int v9 = churn(3 * source);
  return v9 * v5 + churn(3 * source) + v12;
}

OPAQUE double floats(float v2, double v4, int v1) {
  sink = v2 * v4;
  return churn(v1 + 2) + v4 * v2;
}

OPAQUE long many(int v11, char v12, short v13, long v14, int v15, int v16, int v17, int v18, int v19, long v20) {
  const int v5 = 5;
  int v1 = source;
  long total = inlined(v5, v12);
  if (v1)
    total += floats(2 * v1, 4 * v1, v1) + v11 * v13;
  for (int i = 0; i < v18; i++)
    numbers[i] += v15 * i;
  return total + v14 + churn(v16 - 13) + v17 + v19 * v20;
}

OPAQUE long tail(int v21, long v22) { return many(v21 - 10, 12 * source, 13, v22 - 8, 15, 16, 17, 18 * source, 19, 20); }

OPAQUE void probe(void) { sink = 0; }

// While probe runs, the parameter is no longer 30, though a register still is.
OPAQUE int assigned(int changing) {
  int first = changing++;
  probe();
  return first * changing;
}

void stop(void) {}

int main(void) {
  sink = tail(21 * source, 22 * source) + assigned(30 * source);
  void (*volatile finish)(void) = stop;
  finish();
  return 0;
}
