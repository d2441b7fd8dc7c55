#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

#define GO_SP (call_goRegisters+0)
#define GO_BP (call_goRegisters+8)
#define PAUSED(i) (call_pausedRegisters+8*i)

// func try(f *Function, frame unsafe.Pointer) (c *call, isDone bool)
TEXT ·try(SB), NOSPLIT, $24-25
	NO_LOCAL_POINTERS
	MOVQ   f+0(FP), SI
	LEAQ   frame+8(FP), DI
	SHRQ   $const_stackShift, DI
	IMUL3L $const_hashFactor, DI, DI
	SHRL   $24, DI
	ANDL   $(const_tableLength-1), DI
	IMUL3L $const_recordBytes, DI, DI
	LEAQ   ·table(SB), AX
	ADDQ   AX, DI
	MOVB   $0, isDone+24(FP)

	// Close sets its flag and then looks for users, so either it sees this one or this one sees the flag.
	MOVQ     Function_module(SI), CX
	XORL     AX, AX
	LOCK
	CMPXCHGQ CX, call_user(DI)
	JNE      taken
	MOVQ     DI, c+16(FP)
	CMPL     Module_closed(CX), $0
	JNE      claimed
	CMPB     Function_isQuick(SI), $0
	JEQ      claimed
	SUBQ     $const_callWork, const_fuelOffset(DI)
	JLT      claimed

	MOVQ frame+8(FP), DX
	MOVQ DI, 0(SP)
	MOVQ SI, 8(SP)
	MOVQ DX, 16(SP)
	CALL ·start(SB)
	MOVQ c+16(FP), DI
	CMPQ call_request(DI), $const_finished
	JNE  paused
	MOVQ $0, call_user(DI)
	MOVB $1, isDone+24(FP)

paused:
	RET

claimed:
	MOVQ $const_notStarted, call_request(DI)
	RET

taken:
	MOVQ $0, c+16(FP)
	RET

// func start(c *call, f *Function, frame unsafe.Pointer)
//
// When the thunk returns, this returns to whoever has last started or resumed it. C's convention keeps BX.
TEXT ·start(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ c+0(FP), DI
	MOVQ f+8(FP), SI
	MOVQ frame+16(FP), AX
	MOVQ AX, call_frame(DI)
	MOVQ SP, GO_SP(DI)
	MOVQ BP, GO_BP(DI)
	MOVQ DI, BX
	MOVQ Function_thunk(SI), AX
	MOVQ call_stackTop(DI), SP
	CALL AX
	MOVQ $const_finished, call_request(BX)
	MOVQ GO_SP(BX), SP
	MOVQ GO_BP(BX), BP
	RET

// func resume(c *call, frame unsafe.Pointer)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ c+0(FP), DI
	MOVQ frame+8(FP), AX
	MOVQ AX, call_frame(DI)
	MOVQ SP, GO_SP(DI)
	MOVQ BP, GO_BP(DI)
	MOVQ PAUSED(0)(DI), SP
	MOVQ PAUSED(1)(DI), BP
	MOVQ PAUSED(2)(DI), BX
	MOVQ PAUSED(3)(DI), R12
	MOVQ PAUSED(4)(DI), R13
	MOVQ PAUSED(5)(DI), R14
	MOVQ PAUSED(6)(DI), R15
	RET

// The code calls pause as it does a library.
#ifdef GOOS_windows
#define STATE CX
#define REQUEST DX
#define WORDS R8
#else
#define STATE DI
#define REQUEST SI
#define WORDS DX
#endif

// void pause(state, request, words)
TEXT pause<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  call_server(STATE), AX
	TESTQ AX, AX
	JNE   onThread
	MOVQ  REQUEST, call_request(STATE)
	MOVQ  WORDS, call_words(STATE)
	MOVQ  SP, PAUSED(0)(STATE)
	MOVQ  BP, PAUSED(1)(STATE)
	MOVQ  BX, PAUSED(2)(STATE)
	MOVQ  R12, PAUSED(3)(STATE)
	MOVQ  R13, PAUSED(4)(STATE)
	MOVQ  R14, PAUSED(5)(STATE)
	MOVQ  R15, PAUSED(6)(STATE)
	MOVQ  GO_SP(STATE), SP
	MOVQ  GO_BP(STATE), BP
	RET

onThread:
	JMP AX

// enterFromWindows(x, y, function) calls function(x, y), which has System V's convention. That keeps fewer registers.
TEXT enterFromWindows<>(SB), NOSPLIT|NOFRAME, $0
	ADJSP  $184
	MOVQ   SI, 0(SP)
	MOVQ   DI, 8(SP)
	MOVUPS X6, 16(SP)
	MOVUPS X7, 32(SP)
	MOVUPS X8, 48(SP)
	MOVUPS X9, 64(SP)
	MOVUPS X10, 80(SP)
	MOVUPS X11, 96(SP)
	MOVUPS X12, 112(SP)
	MOVUPS X13, 128(SP)
	MOVUPS X14, 144(SP)
	MOVUPS X15, 160(SP)
	MOVQ   CX, DI
	MOVQ   DX, SI
	CALL   R8
	MOVQ   0(SP), SI
	MOVQ   8(SP), DI
	MOVUPS 16(SP), X6
	MOVUPS 32(SP), X7
	MOVUPS 48(SP), X8
	MOVUPS 64(SP), X9
	MOVUPS 80(SP), X10
	MOVUPS 96(SP), X11
	MOVUPS 112(SP), X12
	MOVUPS 128(SP), X13
	MOVUPS 144(SP), X14
	MOVUPS 160(SP), X15
	ADJSP  $-184
	RET

// The adapter's frame has the arguments of its calls, and then a word for each of Go's argument registers.
#define INTEGER(i) (32+8*i)(SP)
#define FLOAT(i) (32+8*9+8*i)(SP)

// adapter is the code of a function value of any type, whose closure is a Function. See adapter.go.
TEXT adapter<>(SB), NOSPLIT|WRAPPER, $224-0
	NO_LOCAL_POINTERS
	MOVQ AX, INTEGER(0)
	MOVQ BX, INTEGER(1)
	MOVQ CX, INTEGER(2)
	MOVQ DI, INTEGER(3)
	MOVQ SI, INTEGER(4)
	MOVQ R8, INTEGER(5)
	MOVQ R9, INTEGER(6)
	MOVQ R10, INTEGER(7)
	MOVQ R11, INTEGER(8)
	CMPB Function_hasFloats(DX), $0
	JEQ  run
	MOVQ X0, FLOAT(0)
	MOVQ X1, FLOAT(1)
	MOVQ X2, FLOAT(2)
	MOVQ X3, FLOAT(3)
	MOVQ X4, FLOAT(4)
	MOVQ X5, FLOAT(5)
	MOVQ X6, FLOAT(6)
	MOVQ X7, FLOAT(7)
	MOVQ X8, FLOAT(8)
	MOVQ X9, FLOAT(9)
	MOVQ X10, FLOAT(10)
	MOVQ X11, FLOAT(11)
	MOVQ X12, FLOAT(12)
	MOVQ X13, FLOAT(13)
	MOVQ X14, FLOAT(14)

run:
	LEAQ INTEGER(0), AX
	MOVQ DX, 0(SP)
	MOVQ AX, 8(SP)
	CALL ·try(SB)
	MOVQ 0(SP), DX
	CMPB 24(SP), $0
	JNE  done
	CALL ·finishUntyped(SB) // whose arguments are those of try, and its first result
	MOVQ 24(SP), DX

done:
	CMPB Function_hasFloats(DX), $0
	JEQ  integers
	MOVQ FLOAT(0), X0
	MOVQ FLOAT(1), X1
	MOVQ FLOAT(2), X2
	MOVQ FLOAT(3), X3
	MOVQ FLOAT(4), X4
	MOVQ FLOAT(5), X5
	MOVQ FLOAT(6), X6
	MOVQ FLOAT(7), X7
	MOVQ FLOAT(8), X8
	MOVQ FLOAT(9), X9
	MOVQ FLOAT(10), X10
	MOVQ FLOAT(11), X11
	MOVQ FLOAT(12), X12
	MOVQ FLOAT(13), X13
	MOVQ FLOAT(14), X14

integers:
	MOVQ  INTEGER(0), AX
	MOVQ  INTEGER(1), BX
	MOVQ  INTEGER(2), CX
	MOVQ  INTEGER(3), DI
	MOVQ  INTEGER(4), SI
	MOVQ  INTEGER(5), R8
	MOVQ  INTEGER(6), R9
	MOVQ  INTEGER(7), R10
	MOVQ  INTEGER(8), R11
	XORPS X15, X15         // which Go keeps zero; both C and finishUntyped leave the goroutine in R14
	RET

// func routines() (adapter, pause, enterFromWindows uintptr)
TEXT ·routines(SB), NOSPLIT, $0-24
	LEAQ adapter<>(SB), AX
	MOVQ AX, adapter+0(FP)
	LEAQ pause<>(SB), AX
	MOVQ AX, pause+8(FP)
	LEAQ enterFromWindows<>(SB), AX
	MOVQ AX, enterFromWindows+16(FP)
	RET
