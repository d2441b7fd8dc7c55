#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Neither this nor the code touches R18, which belongs to the system, or g, from which a signal finds the goroutine.

#define GO_SP (call_goRegisters+0)
#define GO_FP_AND_LR (call_goRegisters+8)
#define PAUSED(i) (call_pausedRegisters+8*i)

// func try(f *Function, frame unsafe.Pointer) (c *call, isDone bool)
TEXT ·try(SB), NOSPLIT, $24-25
	NO_LOCAL_POINTERS
	MOVD f+0(FP), R1
	MOVD RSP, R0
	LSR  $const_stackShift, R0
	MOVD $const_hashFactor, R2
	MULW R2, R0
	LSRW $24, R0
	AND  $(const_tableLength-1), R0
	MOVD $const_recordBytes, R2
	MOVD $·table(SB), R3
	MADD R2, R3, R0, R0
	MOVB ZR, isDone+24(FP)

	// Close sets its flag and then looks for users, so either it sees this one or this one sees the flag.
	MOVD Function_module(R1), R2
	ADD  $call_user, R0, R3

claim:
	LDAXR (R3), R4
	CBNZ  R4, taken
	STLXR R2, (R3), R4
	CBNZ  R4, claim
	MOVD  R0, c+16(FP)
	ADD   $Module_closed, R2
	LDARW (R2), R4
	CBNZ  R4, claimed
	MOVBU Function_isQuick(R1), R4
	CBZ   R4, claimed
	MOVD  const_fuelOffset(R0), R4
	SUBS  $const_callWork, R4
	MOVD  R4, const_fuelOffset(R0)
	BLT   claimed

	MOVD frame+8(FP), R2
	STP  (R0, R1), 8(RSP)
	MOVD R2, 24(RSP)
	CALL ·start(SB)
	MOVD c+16(FP), R0
	MOVD call_request(R0), R4
	CMP  $const_finished, R4
	BNE  paused
	ADD  $call_user, R0
	STLR ZR, (R0)
	MOVD $1, R4
	MOVB R4, isDone+24(FP)

paused:
	RET

claimed:
	MOVD $const_notStarted, R4
	MOVD R4, call_request(R0)
	RET

taken:
	MOVD ZR, c+16(FP)
	RET

// func start(c *call, f *Function, frame unsafe.Pointer)
//
// When the thunk returns, this returns to whoever has last started or resumed it. C's convention keeps R19.
TEXT ·start(SB), NOSPLIT|NOFRAME, $0-24
	MOVD c+0(FP), R0
	MOVD f+8(FP), R1
	MOVD frame+16(FP), R2
	MOVD R2, call_frame(R0)
	MOVD RSP, R2
	MOVD R2, GO_SP(R0)
	STP  (R29, R30), GO_FP_AND_LR(R0)
	MOVD R0, R19
	MOVD call_stackTop(R0), R2
	MOVD R2, RSP
	MOVD Function_thunk(R1), R2
	CALL (R2)
	MOVD $const_finished, R2
	MOVD R2, call_request(R19)
	MOVD GO_SP(R19), R2
	MOVD R2, RSP
	LDP  GO_FP_AND_LR(R19), (R29, R30)
	RET

// func resume(c *call, frame unsafe.Pointer)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-16
	MOVD  c+0(FP), R0
	MOVD  frame+8(FP), R2
	MOVD  R2, call_frame(R0)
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
	RET

// void pause(state, request, words)
TEXT pause<>(SB), NOSPLIT|NOFRAME, $0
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
	RET

onThread:
	JMP (R3)

// The adapter's frame has its return address, the arguments of its calls, and then a word for each of Go's argument
// registers.
#define INTEGER(i) (40+8*i)(RSP)
#define FLOAT(i) (40+8*16+8*i)(RSP)

// adapter is the code of a function value of any type, whose closure is a Function. See adapter.go.
TEXT adapter<>(SB), NOSPLIT|WRAPPER, $288-0
	NO_LOCAL_POINTERS
	STP   (R0, R1), INTEGER(0)
	STP   (R2, R3), INTEGER(2)
	STP   (R4, R5), INTEGER(4)
	STP   (R6, R7), INTEGER(6)
	STP   (R8, R9), INTEGER(8)
	STP   (R10, R11), INTEGER(10)
	STP   (R12, R13), INTEGER(12)
	STP   (R14, R15), INTEGER(14)
	MOVBU Function_hasFloats(R26), R0
	CBZ   R0, run
	FSTPD (F0, F1), FLOAT(0)
	FSTPD (F2, F3), FLOAT(2)
	FSTPD (F4, F5), FLOAT(4)
	FSTPD (F6, F7), FLOAT(6)
	FSTPD (F8, F9), FLOAT(8)
	FSTPD (F10, F11), FLOAT(10)
	FSTPD (F12, F13), FLOAT(12)
	FSTPD (F14, F15), FLOAT(14)

run:
	ADD   $40, RSP, R0
	STP   (R26, R0), 8(RSP)
	CALL  ·try(SB)
	MOVD  8(RSP), R26
	MOVBU 32(RSP), R0
	CBNZ  R0, done
	CALL  ·finishUntyped(SB) // whose arguments are those of try, and its first result
	MOVD  32(RSP), R26

done:
	MOVBU Function_hasFloats(R26), R0
	CBZ   R0, integers
	FLDPD FLOAT(0), (F0, F1)
	FLDPD FLOAT(2), (F2, F3)
	FLDPD FLOAT(4), (F4, F5)
	FLDPD FLOAT(6), (F6, F7)
	FLDPD FLOAT(8), (F8, F9)
	FLDPD FLOAT(10), (F10, F11)
	FLDPD FLOAT(12), (F12, F13)
	FLDPD FLOAT(14), (F14, F15)

integers:
	LDP INTEGER(0), (R0, R1)
	LDP INTEGER(2), (R2, R3)
	LDP INTEGER(4), (R4, R5)
	LDP INTEGER(6), (R6, R7)
	LDP INTEGER(8), (R8, R9)
	LDP INTEGER(10), (R10, R11)
	LDP INTEGER(12), (R12, R13)
	LDP INTEGER(14), (R14, R15)
	RET

// func routines() (adapter, pause, enterFromWindows uintptr)
TEXT ·routines(SB), NOSPLIT, $0-24
	MOVD $adapter<>(SB), R0
	MOVD R0, adapter+0(FP)
	MOVD $pause<>(SB), R0
	MOVD R0, pause+8(FP)
	MOVD ZR, enterFromWindows+16(FP)
	RET
