// Finds the nearest neighbour of each of some queries among 20,000 vectors, by cosine similarity.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { VECTORS = 20000, DIMENSIONS = 128, QUERIES = 256, BATCH = 250 };

static float vectors[VECTORS][DIMENSIONS], queries[QUERIES][DIMENSIONS];

static float noise(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (int32_t)(state >> 32) / 2147483648.0f;
}

__attribute__((noinline)) static float dot(const float *x, const float *y, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

static void normalize(float *x, long n) {
  float scale = 1 / sqrtf(dot(x, x, n));
  for (long i = 0; i < n; i++) x[i] *= scale;
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

// Each query is a known vector with noise added, so the search can be checked.
static int origin(int query) { return query * 7919 % VECTORS; }

int main(void) {
  for (int v = 0; v < VECTORS; v++) {
    for (int d = 0; d < DIMENSIONS; d++) vectors[v][d] = noise();
    normalize(vectors[v], DIMENSIONS);
  }
  static int nearest[QUERIES];
  static float best[QUERIES];
  for (int q = 0; q < QUERIES; q++) {
    for (int d = 0; d < DIMENSIONS; d++) queries[q][d] = vectors[origin(q)][d] + noise() / 8;
    normalize(queries[q], DIMENSIONS);
  }

  double start = seconds();
  for (int first = 0; first < VECTORS; first += BATCH)  // a batch stays in the cache for all queries
    for (int q = 0; q < QUERIES; q++)
      for (int v = first; v < first + BATCH; v++) {
        float similarity = dot(queries[q], vectors[v], DIMENSIONS);
        if (similarity > best[q]) best[q] = similarity, nearest[q] = v;
      }
  double elapsed = seconds() - start;

  int found = 0;
  for (int q = 0; q < QUERIES; q++) found += nearest[q] == origin(q);
  printf("query 1 is nearest to vector %d, with similarity %.3f\n", nearest[1], best[1]);
  printf("%d of %d queries found their origin among %d vectors\n", found, QUERIES, VECTORS);
  printf("search time: %.0f ms\n", elapsed * 1e3);
  return found != QUERIES;
}
