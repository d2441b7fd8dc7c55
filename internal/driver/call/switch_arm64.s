#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Neither this nor the code touches R18, which belongs to the system, or g, from which a signal finds the goroutine.

#define GO_SP (call_goRegisters+0)
#define GO_FP_AND_LR (call_goRegisters+8)
#define PAUSED(i) (call_pausedRegisters+8*i)

// CALL_THUNK calls that of the function R1 on the stack of the call R0, with parameters at R2 and results at R3.
// Afterward R24 has the call, and R25 the stack pointer from before. The code seldom needs to save those, or R26.
#define CALL_THUNK \
	MOVD R3, call_results(R0); \
	MOVD R0, R24; \
	MOVD RSP, R25; \
	MOVD R25, GO_SP(R0); \
	STP  (R29, R30), GO_FP_AND_LR(R0); \
	MOVD call_stackTop(R0), R3; \
	MOVD R3, RSP; \
	MOVD Function_thunk(R1), R3; \
	CALL (R3)

// REPORT_END returns to whoever has last started or resumed the call R24.
#define REPORT_END \
	MOVD $const_finished, R3; \
	MOVD R3, call_request(R24); \
	MOVD GO_SP(R24), R3; \
	MOVD R3, RSP; \
	LDP  GO_FP_AND_LR(R24), (R29, R30); \
	RET

// attempt is try with its arguments in R1, R2 and R3, and its results in R0 and R4.
// It has no frame, so that a pause can return to its caller.
TEXT attempt<>(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R0
	LSR  $const_stackShift, R0
	MOVD $const_hashFactor, R4
	MULW R4, R0
	LSRW $const_hashShift, R0
	MOVD $const_recordBytes, R4
	MOVD $·table(SB), R5
	MADD R4, R5, R0, R0

	// Close sets its flag and then looks for users, so either it sees this one or this one sees the flag.
	MOVD Function_module(R1), R5
	ADD  $call_user, R0, R6

claim:
	LDAXR (R6), R4
	CBNZ  R4, taken
	STLXR R5, (R6), R4
	CBNZ  R4, claim
	ADD   $Module_closed, R5
	LDARW (R5), R5
	CBNZ  R5, claimed
	MOVBU Function_isQuick(R1), R5
	CBZ   R5, claimed
	MOVD  const_fuelOffset(R0), R5
	SUBS  $const_callWork, R5
	MOVD  R5, const_fuelOffset(R0)
	BLT   claimed

	MOVD R30, R26
	CALL_THUNK
	MOVD call_function(R24), R3
	CBNZ R3, hasPaused
	MOVD R25, RSP
	MOVD R26, R30
	ADD  $call_user, R24
	STLR ZR, (R24)
	MOVD ZR, R0
	MOVD $1, R4
	RET

hasPaused:
	REPORT_END

claimed:
	MOVD $const_notStarted, R5
	MOVD R5, call_request(R0)
	RET

taken:
	MOVD ZR, R0
	MOVD ZR, R4
	RET

// func try(f *Function, params, results unsafe.Pointer) (c *call, isDone bool)
TEXT ·try(SB), NOSPLIT, $0-33
	MOVD f+0(FP), R1
	MOVD params+8(FP), R2
	MOVD results+16(FP), R3
	CALL attempt<>(SB)
	MOVB R4, isDone+32(FP)
	MOVD R0, c+24(FP)
	RET

// func start(c *call, f *Function, params, results unsafe.Pointer)
TEXT ·start(SB), NOSPLIT|NOFRAME, $0-32
	MOVD c+0(FP), R0
	MOVD f+8(FP), R1
	MOVD params+16(FP), R2
	MOVD results+24(FP), R3
	CALL_THUNK
	REPORT_END

// func resume(c *call, results unsafe.Pointer)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-16
	MOVD  c+0(FP), R0
	MOVD  results+8(FP), R2
	MOVD  R2, call_results(R0)
	MOVD  RSP, R2
	MOVD  R2, GO_SP(R0)
	STP   (R29, R30), GO_FP_AND_LR(R0)
	MOVD  PAUSED(18)(R0), R2
	MOVD  R2, RSP
	LDP   PAUSED(0)(R0), (R19, R20)
	LDP   PAUSED(2)(R0), (R21, R22)
	LDP   PAUSED(4)(R0), (R23, R24)
	LDP   PAUSED(6)(R0), (R25, R26)
	LDP   PAUSED(8)(R0), (R29, R30)
	FLDPD PAUSED(10)(R0), (F8, F9)
	FLDPD PAUSED(12)(R0), (F10, F11)
	FLDPD PAUSED(14)(R0), (F12, F13)
	FLDPD PAUSED(16)(R0), (F14, F15)
	MOVD  call_pausedMode(R0), R2
	CBNZ  R2, setMode
	RET

setMode:
	MOVD R2, FPCR
	RET

// void pause(state, request, words)
TEXT pause<>(SB), NOSPLIT|NOFRAME, $0
	MOVD FPCR, R4
	MOVD R4, call_pausedMode(R0)
	CBZ  R4, leave
	MOVD ZR, FPCR                // the usual mode

leave:
	MOVD  call_server(R0), R3
	CBNZ  R3, onThread
	MOVD  R1, call_request(R0)
	MOVD  R2, call_words(R0)
	STP   (R19, R20), PAUSED(0)(R0)
	STP   (R21, R22), PAUSED(2)(R0)
	STP   (R23, R24), PAUSED(4)(R0)
	STP   (R25, R26), PAUSED(6)(R0)
	STP   (R29, R30), PAUSED(8)(R0)
	FSTPD (F8, F9), PAUSED(10)(R0)
	FSTPD (F10, F11), PAUSED(12)(R0)
	FSTPD (F12, F13), PAUSED(14)(R0)
	FSTPD (F14, F15), PAUSED(16)(R0)
	MOVD  RSP, R2
	MOVD  R2, PAUSED(18)(R0)
	MOVD  GO_SP(R0), R2
	MOVD  R2, RSP
	LDP   GO_FP_AND_LR(R0), (R29, R30)
	MOVD  ZR, R4                       // with the call in R0, as attempt returns them
	RET

onThread:
	CBNZ R4, keepMode
	JMP  (R3)

keepMode:
	STP.W (R4, R30), -16(RSP)
	CALL  (R3)
	LDP.P 16(RSP), (R4, R30)
	MOVD  R4, FPCR
	RET

// These move Go's argument registers to and from a word for each, at some address.
#define STORE_INTEGERS(at, base) \
	STP (R0, R1), (at+0)(base); STP (R2, R3), (at+16)(base); \
	STP (R4, R5), (at+32)(base); STP (R6, R7), (at+48)(base); \
	STP (R8, R9), (at+64)(base); STP (R10, R11), (at+80)(base); \
	STP (R12, R13), (at+96)(base); STP (R14, R15), (at+112)(base)

#define LOAD_INTEGERS(at, base) \
	LDP (at+0)(base), (R0, R1); LDP (at+16)(base), (R2, R3); \
	LDP (at+32)(base), (R4, R5); LDP (at+48)(base), (R6, R7); \
	LDP (at+64)(base), (R8, R9); LDP (at+80)(base), (R10, R11); \
	LDP (at+96)(base), (R12, R13); LDP (at+112)(base), (R14, R15)

#define STORE_FLOATS(at, base) \
	FSTPD (F0, F1), (at+128)(base); FSTPD (F2, F3), (at+144)(base); \
	FSTPD (F4, F5), (at+160)(base); FSTPD (F6, F7), (at+176)(base); \
	FSTPD (F8, F9), (at+192)(base); FSTPD (F10, F11), (at+208)(base); \
	FSTPD (F12, F13), (at+224)(base); FSTPD (F14, F15), (at+240)(base)

#define LOAD_FLOATS(at, base) \
	FLDPD (at+128)(base), (F0, F1); FLDPD (at+144)(base), (F2, F3); \
	FLDPD (at+160)(base), (F4, F5); FLDPD (at+176)(base), (F6, F7); \
	FLDPD (at+192)(base), (F8, F9); FLDPD (at+208)(base), (F10, F11); \
	FLDPD (at+224)(base), (F12, F13); FLDPD (at+240)(base), (F14, F15)

// adapter is the code of a function value of any type, whose closure is a Function. See adapter.go.
// Its frame has its return address, the arguments and the result of finishUntyped, and then the registers.
TEXT adapter<>(SB), NOSPLIT|WRAPPER, $288-0
	NO_LOCAL_POINTERS
	STORE_INTEGERS(40, RSP)
	MOVBU Function_hasFloats(R26), R0
	CBZ   R0, call
	STORE_FLOATS(40, RSP)

call:
	MOVD R26, R1
	ADD  $40, RSP, R2
	MOVD R2, R3
	STP  (R1, R2), 8(RSP)
	CALL attempt<>(SB)
	CBZ  R4, slowly
	MOVD 8(RSP), R1

done:
	MOVBU Function_hasFloats(R1), R0
	CBZ   R0, integers
	LOAD_FLOATS(40, RSP)

integers:
	LOAD_INTEGERS(40, RSP)
	RET

slowly:
	MOVD R0, 24(RSP)
	CALL ·finishUntyped(SB)
	MOVD 32(RSP), R1
	JMP  done

// func callWithRegisters(function unsafe.Pointer, r *registers)
//
// Its frame is the room that Go's convention gives a callee to keep its argument registers in.
TEXT ·callWithRegisters(SB), WRAPPER, $256-16
	NO_LOCAL_POINTERS
	MOVD function+0(FP), R26
	MOVD r+8(FP), R19
	LOAD_INTEGERS(0, R19)
	LOAD_FLOATS(0, R19)
	MOVD (R26), R19
	CALL (R19)
	MOVD r+8(FP), R19
	STORE_INTEGERS(0, R19)
	STORE_FLOATS(0, R19)
	RET

DATA ·routines+addresses_adapter(SB)/8, $adapter<>(SB)
DATA ·routines+addresses_pause(SB)/8, $pause<>(SB)
GLOBL ·routines(SB), NOPTR, $addresses__size
