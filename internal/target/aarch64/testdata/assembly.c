// Prints the line of each check of inline assembly that fails.
#include <stdio.h>
#include <unistd.h>

#define CHECK(holds) ((holds) || printf("%d\n", __LINE__))
typedef int lanes __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(16)));

volatile int one = 1;
long table[4] = {10, 20, 30, 40};
__attribute__((used)) static int triple(int x) { return 3 * x; }
int doubled(int);
long second(void);
extern const char greeting[];
__asm__(".text\n.p2align 2\n.globl doubled\n.type doubled, %function\ndoubled: .cfi_startproc\n lsl w0, w0, 1; ret\n"
        ".cfi_endproc\nsecond: adrp x0, :got:table; ldr x0, [x0, :got_lo12:table]; ldr x0, [x0, 8]; ret\n"
        ".section .rodata\ngreeting: .asciz \"hi\\n\"\n.text");

__attribute__((naked)) int tripled(int x) { __asm__("b triple"); }

static inline long sum_to(long n) {
  long sum;
  __asm__("mov %0, #0\nloop%=: add %0, %0, %1; subs %1, %1, #1; bne loop%=" : "=&r"(sum), "+r"(n) : : "cc");
  return sum;
}

// It calls nothing, so only its clobbers make it save the link register and v8.
__attribute__((noinline)) static int clobbering(void) {
  int r;
  __asm__ volatile("mov x30, #5; mov x19, #6; movi v8.2d, #0; add %w0, w30, w19" : "=r"(r) : : "lr", "x19", "v8");
  return r;
}

__attribute__((noinline)) static int calling(int x) {
  register int value __asm__("w0") = x;
  __asm__("bl %1" : "+r"(value) : "S"(triple) : "x1", "x8", "x9", "x16", "x17", "x30", "cc");
  return value;
}

static void operands(void) {
  long x = 40 + one, y;
  __asm__("add %0, %1, %2" : "=r"(y) : "r"(x), "rI"(4095L));
  CHECK(y == 4136);
  __asm__("add %0, %1, %2" : "=r"(y) : "r"(x), "rI"(4097L));
  CHECK(y == 4138);
  __asm__("and %0, %1, #%2; sub %0, %0, #%n3" : "=r"(y) : "r"(x), "L"(0xfL), "J"(-2));
  CHECK(y == 7);
  __asm__("str %x1, %0" : "=m"(table[0]) : "rZ"(0L));
  __asm__("ldr %0, %1" : "=r,r"(y) : "m,Q"(table[2]));
  CHECK(table[0] == 0 && y == 30);
  __asm__("ldr %0, %a1" : "=r"(y) : "r"(&table[3]), "m"(table));
  CHECK(y == 40);

  int carry, zero;
  __asm__("adds %0, %0, %3" : "+r"(x), "=@cccs"(carry), "=@cceq"(zero) : "r"(-41L));
  CHECK(x == 0 && carry && zero);

  register long borrowed __asm__("x16") = 6 + one, other __asm__("x17");
  __asm__("add x17, x16, x16; add %0, %0, #1" : "+r"(borrowed), "=r"(other));
  long sum = borrowed + other;
  CHECK(sum == 22);
}

static void vectors(void) {
  lanes a = {one, 2, 3, 4}, b;
  __asm__("add %0.4s, %1.4s, %1.4s" : "=w"(b) : "w"(a));
  CHECK(b[0] == 2 && b[3] == 8);
  __asm__("str %q1, %0" : "=Q"(b) : "w"(a));
  CHECK(b[0] == 1 && b[3] == 4);
  shorts s = {one, 2, 3, 4, 5, 6, 7, 8};
  __asm__("mul %0.8h, %0.8h, %1.h[7]" : "+w"(s) : "x"(s + 1) : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7");
  CHECK(s[0] == 9 && s[7] == 72);
  double root;
  __asm__("fsqrt %d0, %d1" : "=w"(root) : "w"(8.0 + one));
  CHECK(root == 3);
}

static void labels(void) {
  long x, y;
  CHECK(sum_to(4 * one) + sum_to(3 * one) == 16);
  __asm__("adr %0, 1f; ldr %0, [%0]; ldr %1, 1f; b 2f; .balign 8; 1: .quad 0x123456789; 2:" : "=r"(x), "=r"(y));
  CHECK(x == 0x123456789 && y == x);
  __asm__("adrp %0, 1f; add %0, %0, :lo12:1f; ldrsw %0, [%0]\n.pushsection .rodata; .align 2; 1: .word -7; .popsection"
          : "=r"(x));
  CHECK(x == -7);
  __asm__("mov %0, #1; tbnz %0, #0, 1f; 2:\n.subsection 1; .p2align 2; 1: mov %0, #9; cbnz %0, 2b; .previous"
          : "=r"(x));
  CHECK(x == 9);
  __asm__("ldr %0, =0x1122334455667788; .set step, 3; .rept 2; add %0, %0, step; .endr; b .+8; brk #1" : "=r"(x));
  CHECK(x == 0x112233445566778e);
  register long fixed __asm__("x3") = one;
  __asm__(".arch_extension lse\n.inst 0x91000463 // add x3, x3, #1" : "+r"(fixed));
  x = fixed;
  CHECK(x == 2);
}

static void system(void) {
  unsigned long self, before, after, line;
  __asm__("mrs %0, tpidr_el0" : "=r"(self));
  CHECK(self == (unsigned long)__builtin_thread_pointer());
  __asm__ volatile("isb; mrs %0, cntvct_el0; yield; dmb ish; dsb sy; mrs %1, cntvct_el0" : "=r"(before), "=r"(after));
  CHECK(after >= before);
  __asm__ volatile("mrs %0, ctr_el0; prfm pstl1keep, %1; dc cvau, %2; ic ivau, %2"
                   : "=&r"(line) : "Q"(*table), "r"(table));
  CHECK(line != 0);

  long counter = 5, old;
  int failed;
  __asm__ volatile("1: ldaxr %0, %2; add %0, %0, #1; stlxr %w1, %0, %2; cbnz %w1, 1b"
                   : "=&r"(old), "=&r"(failed), "+Q"(counter));
  __asm__ volatile("ldaddal %2, %0, %1" : "=r"(old), "+Q"(counter) : "r"(10L));
  CHECK(old == 6 && counter == 16);

  register long number __asm__("x8") = 172, pid __asm__("x0");
  __asm__ volatile("svc #0" : "=r"(pid) : "r"(number) : "memory");
  long got = pid;
  CHECK(got == getpid());
}

int main(void) {
  CHECK(doubled(21) == 42 && tripled(5) == 15 && second() == 20 && greeting[1] == 'i');
  double kept = one * 1.5;
  long also = one * 3;
  __asm__ volatile("" : "+w"(kept), "+r"(also));
  CHECK(clobbering() == 11 && calling(one) == 3 && kept == 1.5 && also == 3);
  operands(), vectors(), labels(), system();
}
