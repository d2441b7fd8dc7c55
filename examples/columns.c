// What a query engine does to a column: a filter, a search, the place of a maximum and a scan.
#include <stdint.h>
#include <stdio.h>

long select_above(long n, int32_t *restrict rows, const int32_t *restrict column, int32_t bound) {
  long count = 0;
  for (long i = 0; i < n; i++)
    if (column[i] > bound) rows[count++] = i;
  return count;
}

long first_equal(long n, const int32_t *column, int32_t key) {
  for (long i = 0; i < n; i++)
    if (column[i] == key) return i;
  return -1;
}

long row_of_maximum(long n, const int32_t *column) {
  long row = -1;
  int32_t most = INT32_MIN;
  for (long i = 0; i < n; i++)
    if (column[i] > most) most = column[i], row = i;
  return row;
}

void running_total(long n, uint32_t *restrict totals, const int32_t *restrict column) {
  uint32_t total = 0;
  for (long i = 0; i < n; i++) totals[i] = total += column[i];
}

int main(void) {
  enum { N = 5000 };
  static int32_t column[N], rows[N];
  static uint32_t totals[N];
  for (int i = 0; i < N; i++) column[i] = (i * 7919 + 13) % 10007;
  running_total(N, totals, column);
  printf("%ld rows are above 9000, row %ld is 1234, row %ld is the greatest, and the total is %u\n",
         select_above(N, rows, column, 9000), first_equal(N, column, 1234), row_of_maximum(N, column), totals[N - 1]);
}
