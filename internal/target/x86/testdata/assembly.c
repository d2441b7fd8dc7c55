// Prints the line of each check of inline assembly that fails.
#include <cpuid.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CHECK(holds) ((holds) || printf("%d\n", __LINE__))
typedef int lanes __attribute__((vector_size(16)));

volatile int one = 1;
static long table[4] = {10, 20, 30, 40};
__attribute__((used)) static int triple(int x) { return 3 * x; }
int doubled(int);
extern const char greeting[];
__asm__(".text\n.globl doubled\n.type doubled, @function\ndoubled: lea (%rdi,%rdi), %eax; ret\n"
        ".section .rodata\ngreeting: .asciz \"hi\\n\"\n.text");

__attribute__((naked)) int tripled(int x) { __asm__("jmp triple"); }

// It is copied where it is inlined, with its named label.
static inline __attribute__((always_inline)) int count_down(int n) {
  int steps = 0;
  __asm__("again%=: inc %1; dec %0; jnz again%=" : "+r"(n), "+r"(steps));
  return steps;
}

// The values that live across a statement survive all of its clobbers.
__attribute__((noinline)) long across(long a, long b, long c, double d) {
  long e = a * b, out;
  __asm__ volatile("xor %%ebx, %%ebx; xor %%ecx, %%ecx; xor %%r12d, %%r12d; xor %%esi, %%esi; xor %%edi, %%edi\n"
                   "xor %%edx, %%edx; pxor %%xmm0, %%xmm0; mov %1, %0"
                   : "=r"(out) : "r"(c) : "rbx", "rcx", "rdx", "r12", "rsi", "rdi", "xmm0");
  return a + b + c + e + out + (long)d;
}

// A leaf may keep its variables below the stack pointer, but not if it pushes.
__attribute__((noinline)) int pushes(int x) {
  volatile int kept[4] = {x, x, x, x};
  __asm__ volatile("push $0; push $0; push $0; add $24, %rsp");
  return kept[0] + kept[1] + kept[2] + kept[3];
}

int main(void) {
  unsigned a, b, c, d;
  __cpuid_count(0, 0, a, b, c, d);
  CHECK(a > 0 && b != 0);
  long pid, low, high, counter = 40, old = 2;
  __asm__ volatile("syscall" : "=a"(pid) : "a"((long)SYS_getpid) : "rcx", "r11", "memory");
  CHECK(pid == getpid());
  __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(1L << 62), "rm"(12L * one) : "cc");
  CHECK(low == 0 && high == 3);
  __asm__ volatile("lock; xaddq %0, %1" : "+r"(old), "+m"(counter));
  CHECK(old == 40 && counter == 42);

  int x = one, sum;
  __asm__("mov %1, %0; add %2, %0; add %1, %0" : "=&r"(sum) : "r"(x), "g"(x + 4));
  CHECK(sum == 7);
  __asm__ volatile("incl %0" : "+r,m"(x) : : "memory");
  __asm__ volatile("incl %0" : "+m,r"(x));
  __asm__ volatile("addl %1, %0" : "+rm"(x) : "ri"(4));
  CHECK(x == 7);
  _Bool below;
  int equal;
  __asm__("cmp %3, %2" : "=@ccb"(below), "=@ccz"(equal) : "r"(x), "i"(9));
  CHECK(below && !equal);
  unsigned short word = 0x1200 + one;
  __asm__("xchgb %h0, %b0" : "+Q"(word));
  CHECK(word == 0x0112);

  __asm__("mov %H1, %0; add %2, %0; add %c3(%4), %0; sub $%n3, %0; add %a4, %0"
          : "=&r"(low) : "o"(table[0]), "m"(table[one + 1]), "i"(24), "r"(table), "m"(table));
  CHECK(low == 20 + 30 + 40 + 24 + 10);
  __asm__("lea %c1(%%rip), %0" : "=r"(low) : "i"(&table[2]));
  CHECK(low == (long)&table[2]);
  double root = 16 * one;
  __asm__("sqrtsd %0, %0" : "+x"(root));
  __asm__("mov %1, %0" : "=r"(low) : "r"(root));
  CHECK(root == 4 && low == 0x4010000000000000);
  lanes v = {one, 2, 3, 4};
  __asm__("pshufd %2, %1, %0" : "=x"(v) : "xm"(v), "N"(0xB1));
  CHECK(v[0] == 2 && v[3] == 3);
  char copy[4], *to = copy;
  const char *from = greeting;
  long n = 4;
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(n) : : "memory");
  CHECK(copy[1] == 'i' && copy[2] == '\n' && n == 0);
  register long fixed __asm__("r10") = 5 * one;
  __asm__("{lea 1(%%r10), %0|lea %0, [r10+1]}" : "=r"(low) : "r"(fixed));
  CHECK(low == 6);

  // Inputs on the x87 stack are popped by the statement, or else behind it. Nine rounds would overflow it.
  for (int i = 0; i < 9; i++) {
    long double quotient, power;
    float half;
    __asm__("fdiv %2, %0" : "=t"(quotient) : "0"(12.0L * one), "u"(4.0));
    __asm__("fyl2x" : "=t"(power) : "0"(8.0L), "u"(quotient) : "st(1)");
    __asm__("fistpll %0" : "=m"(low) : "t"(power) : "st");
    __asm__("fld1; fadd %%st, %%st; fld1; fdivp" : "=t"(half));
    CHECK(quotient == 3 && low == 9 && half == 0.5f);
  }

  // Data and rare code lie in other sections, and refer to the statement.
  __asm__("lea 2f(%%rip), %0; movslq (%0), %1; add %1, %0; jmp *%0; ud2\n"
          ".pushsection .rodata; .balign 4; 2: .long 3f-2b; .popsection\n"
          ".pushsection .text.unlikely,\"ax\"; 3: mov $5, %k1; jmp 4f; .popsection\n"
          ".p2align 5\n4: .byte 0x48, 0x90" : "=&r"(low), "=&r"(high));
  CHECK(high == 5);
  CHECK(count_down(3 * one) + count_down(one) == 4);
  CHECK(doubled(4) == 8 && tripled(5) == 15 && pushes(one) == 4);
  CHECK(across(one, 2, 3, 4.5) == 15);
}
