//go:build linux && !go1.28

#include "go_asm.h"
#include "textflag.h"

#define WORDS (8*const_totalWords)
#define FLOATS (8*const_floatWord)

// Where a goroutine keeps the limit that each of Go's functions compares the stack pointer with.
#define STACK_GUARD 16

DATA ·trampoline(SB)/8, $enter<>(SB)
GLOBL ·trampoline(SB), RODATA|NOPTR, $8

// The closure is in R26. The caller's frame pointer lies just below its stack pointer, where the last word goes, so
// R21 keeps it meanwhile. C's convention keeps R19 to R21.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	MOVD  closure_closed(R26), R19
	MOVWU (R19), R19
	CBNZ  R19, closed
	MOVD  STACK_GUARD(g), R19
	MOVD  RSP, R20
	CMP   R19, R20
	BLS   stop
	MOVD  R30, R20
	MOVD  -8(RSP), R21
	SUB   $WORDS, RSP, R19
	MOVD  R19, RSP
	STP   (R0, R1), 0(R19)
	STP   (R2, R3), 16(R19)
	STP   (R4, R5), 32(R19)
	STP   (R6, R7), 48(R19)
	STP   (R8, R9), 64(R19)
	STP   (R10, R11), 80(R19)
	STP   (R12, R13), 96(R19)
	STP   (R14, R15), 112(R19)
	FSTPD (F0, F1), (FLOATS+0)(R19)
	FSTPD (F2, F3), (FLOATS+16)(R19)
	FSTPD (F4, F5), (FLOATS+32)(R19)
	FSTPD (F6, F7), (FLOATS+48)(R19)
	MOVD  R19, R0
	MOVD  closure_places(R26), R1
	MOVD  closure_thunk(R26), R2
	CALL  (R2)
	FMOVD FLOATS(R19), F0
	LDP   0(R19), (R0, R1)
	MOVD  16(R19), R2
	MOVD  R21, (WORDS-8)(R19)
	ADD   $WORDS, R19
	MOVD  R19, RSP
	MOVD  R20, R30
	RET

stop:
	MOVD closure_slow(R26), R26
	MOVD (R26), R19
	JMP  (R19)

closed:
	JMP ·panicClosed(SB)
