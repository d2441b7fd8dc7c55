; A function can be listed at each stage of the back end, on every target.
define i32 @sum(ptr %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %x, i64 %i
  %v = load volatile i32, ptr %at
  %more = add i32 %sum, %v
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

;; after legalize -O0
; func @sum(i64 v1, i64 v2)
; b0:
;   v18 = alloca align 8 i64 [8]
;   store align 8 v18, v1
;   br -> b1
; b1: <- b0 b1
;   v6 = phi i64 0, v14
;   v9 = phi i32 0, v12
;   v10 = ptradd i64 v1, v6 [4]
;   v11 = load align 4 volatile i32 v10
;   v12 = add i32 v9, v11
;   v14 = add i64 v6, 1
;   v15 = icmp eq i1 v14, v2
;   br v15 -> b2 b1
; b2: <- b1
;   ret v12

;; after select -O0
; func @sum
; b0:
;   %7:rdi, %5:rsi = define
;   mov %7, [slot0]
;   jump -> b1
; b1: <- b0 b1
;   %1 = phi %8, %4
;   %2 = phi %9, %3
;   %6 = mov [%7 + %1*4]
;   %3 = add %2, %6
;   %4 = add %1, $1
;   cmp %4, %5
;   je [b1] -> b2 b1
; b2: <- b1
;   retq %3:rax

;; after regalloc -O0
; func @sum
; b0:
;   mov %7:rdi, [slot0]
;   %8:rax = movl
;   %9:rcx = movl
;   jump -> b1
; b1: <- b0 b1
;   %6:rdx = mov [%7:rdi + %1:rax*4]
;   %3:rcx = add %2:rcx, %6:rdx
;   %4:rax = add %1:rax, $1
;   cmp %4:rax, %5:rsi
;   je [b1] -> b2 b1
; b2: <- b1
;   rax = mov rcx
;   retq %3:rax

;; after codegen -O0 -mtriple=aarch64-linux-gnu
; func @sum
; b0:
;   sp = sub sp, $16
;   cfa.define [31], $16
;   str<bh> %7:x0, [sp]
;   x8 = movz
;   x9 = movz -> b1
; b1: <- b0 b1
;   %6:x10 = ldr<bh> [%7:x0 + %1:x8*4]
;   %3:x9 = add %2:x9, %6:x10
;   %4:x8 = add %1:x8, $1
;   cmp %4:x8, %5:x1
;   b.<when> [b1] -> b2 b1
; b2: <- b1
;   x0 = mov x9
;   sp = add sp, $16
;   cfa.define [31]
;   ret %3:x0

;; after select -O0 -mtriple=nvptx64-nvidia-cuda | grep ld
;   %9 = ld [@sum]
;   %6 = ld [@sum], $1
;   %7 = ld [%8]

;; asm -O0 -mtriple=nvptx64-nvidia-cuda | loop
; $L__BB1:
;   mov.b64 %rd5, %rd3;
;   mov.b32 %r6, %r4;
;   mad.lo.s64 %rd7, %rd5, 4, %rd1;
;   ld.volatile.b32 %r8, [%rd7];
;   add.s32 %r9, %r6, %r8;
;   add.s64 %rd10, %rd5, 1;
;   setp.eq.u64 %p11, %rd10, %rd2;
;   mov.b64 %rd3, %rd10;
;   mov.b32 %r4, %r9;
;   @!%p11 bra $L__BB1;

;; asm -O0 -mtriple=armv7-linux-gnueabihf | loop
; .LBB0_1:
;   ldr r5, [r0, r1, lsl #2]
;   add r4, r4, r5
;   adds r5, r1, #1
;   adc lr, lr, #0
;   eor r6, r5, r2
;   eor r7, lr, r3
;   orr r6, r6, r7
;   mov r1, r5
;   cmp r6, #0
;   bne .LBB0_1
