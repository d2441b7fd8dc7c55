//go:build linux && !go1.28

#include "go_asm.h"
#include "textflag.h"

#define FLOATS (8*const_floatWord)

// Where a goroutine keeps the limit that each of Go's functions compares the stack pointer with.
#define STACK_GUARD 16

DATA ·trampoline(SB)/8, $enter<>(SB)
GLOBL ·trampoline(SB), RODATA|NOPTR, $8

// The closure is in DX. C's convention keeps BX, R12 and the goroutine in R14, but not the zero in X15.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ closure_closed(DX), R12
	CMPL (R12), $0
	JNE  closed
	CMPQ SP, STACK_GUARD(R14)
	JLS  stop
	MOVQ SP, R12
	SUBQ $(8*const_totalWords), SP
	MOVQ AX, 0(SP)
	MOVQ BX, 8(SP)
	MOVQ CX, 16(SP)
	MOVQ DI, 24(SP)
	MOVQ SI, 32(SP)
	MOVQ R8, 40(SP)
	MOVQ R9, 48(SP)
	MOVQ R10, 56(SP)
	MOVQ R11, 64(SP)
	MOVQ SP, BX
	MOVQ X0, (FLOATS+0)(BX)
	MOVQ X1, (FLOATS+8)(BX)
	MOVQ X2, (FLOATS+16)(BX)
	MOVQ X3, (FLOATS+24)(BX)
	MOVQ X4, (FLOATS+32)(BX)
	MOVQ X5, (FLOATS+40)(BX)
	MOVQ X6, (FLOATS+48)(BX)
	MOVQ X7, (FLOATS+56)(BX)
	MOVQ BX, DI
	MOVQ closure_places(DX), SI
	MOVQ closure_thunk(DX), AX
	ANDQ $-16, SP
	CALL AX
	MOVQ FLOATS(BX), X0
	MOVQ 0(BX), AX
	MOVQ 16(BX), CX
	MOVQ 8(BX), BX
	MOVQ R12, SP
	XORPS X15, X15
	RET

stop:
	MOVQ closure_slow(DX), DX
	MOVQ (DX), R12
	JMP  R12

closed:
	JMP ·panicClosed(SB)
