#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

#define GO_SP (call_goRegisters+0)
#define GO_BP (call_goRegisters+8)
#define PAUSED(i) (call_pausedRegisters+8*i)

// Only run, wake and pause execute on a coroutine's stack. They refer to no symbol, and are reached only through the
// variable routines, so they can be moved. See movedRoutines.
#define JUMP_TO(routine) \
	MOVQ ·routines+routine(SB), AX; \
	JMP  AX

// A mode is MXCSR, and then the x87's control word in the upper half. USUAL_MODE is that of a new process.
#ifdef GOOS_windows
#define USUAL_MODE 0x027f00001f80
#else
#define USUAL_MODE 0x037f00001f80
#endif
#define STORE_MODE(field, c) STMXCSR field(c); FSTCW (field+4)(c)
#define LOAD_MODE(field, c) LDMXCSR field(c); FLDCW (field+4)(c)

// attempt is try with its arguments in SI, DX and CX, and its results in DI and AX.
// It has no frame, so that a pause can return to its caller.
TEXT attempt<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ   SP, DI
	SHRQ   $const_stackShift, DI
	IMUL3L $const_hashFactor, DI, DI
	SHRL   $const_hashShift, DI
	IMUL3L $const_recordBytes, DI, DI
	LEAQ   ·table(SB), AX
	ADDQ   AX, DI

	// Close sets its flag and then looks for users, so either it sees this one or this one sees the flag.
	MOVQ     Function_module(SI), BX
	XORL     AX, AX
	LOCK
	CMPXCHGQ BX, call_user(DI)
	JNE      taken
	CMPL     Module_closed(BX), AX
	JNE      claimed
	CMPB     Function_isQuick(SI), AX
	JEQ      claimed
	SUBQ     $const_callWork, const_fuelOffset(DI)
	JLT      claimed
	JUMP_TO(addresses_run)

claimed:
	MOVQ $const_notStarted, call_request(DI)
	RET

taken:
	XORL DI, DI
	XORL AX, AX
	RET

// run calls the thunk of the function SI on the stack of the call DI, with parameters at DX and results at CX.
// Then it returns to whoever has last started or resumed that call. The code seldom needs to save R12 and R13, so
// unless it has paused, the caller gets its stack pointer back without waiting for memory.
TEXT run<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ CX, call_results(DI)
	MOVQ SP, GO_SP(DI)
	MOVQ BP, GO_BP(DI)
	MOVQ DI, R12
	MOVQ SP, R13
	MOVQ Function_thunk(SI), AX
	MOVQ call_stackTop(DI), SP
	CALL AX
	CMPQ call_function(R12), $0
	JNE  belongsToGo
	MOVQ R13, SP
	MOVQ $0, call_user(R12)
	XORL DI, DI
	MOVL $1, AX
	RET

belongsToGo:
	MOVQ $const_finished, call_request(R12)
	MOVQ GO_SP(R12), SP
	MOVQ GO_BP(R12), BP
	RET

// func try(f *Function, params, results unsafe.Pointer) (c *call, isDone bool)
TEXT ·try(SB), NOSPLIT, $0-33
	MOVQ f+0(FP), SI
	MOVQ params+8(FP), DX
	MOVQ results+16(FP), CX
	CALL attempt<>(SB)
	MOVQ DI, c+24(FP)
	MOVB AX, isDone+32(FP)
	RET

// func start(c *call, f *Function, params, results unsafe.Pointer)
TEXT ·start(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ c+0(FP), DI
	MOVQ f+8(FP), SI
	MOVQ params+16(FP), DX
	MOVQ results+24(FP), CX
	JUMP_TO(addresses_run)

// func resume(c *call, results unsafe.Pointer)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ c+0(FP), DI
	MOVQ results+8(FP), AX
	MOVQ AX, call_results(DI)
	JUMP_TO(addresses_wake)

// wake returns from the pause of the call DI.
TEXT wake<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, GO_SP(DI)
	MOVQ BP, GO_BP(DI)
	MOVQ PAUSED(0)(DI), SP
	MOVQ PAUSED(1)(DI), BP
	MOVQ PAUSED(2)(DI), BX
	MOVQ PAUSED(3)(DI), R12
	MOVQ PAUSED(4)(DI), R13
	MOVQ PAUSED(5)(DI), R14
	MOVQ PAUSED(6)(DI), R15
	CMPQ call_request(DI), $const_firstCallback
	JCS  setMode
	RET

setMode:
	LOAD_MODE(call_pausedMode, DI)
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
	CMPQ REQUEST, $const_firstCallback
	JCC  leave
	STORE_MODE(call_pausedMode, STATE)
	MOVQ $USUAL_MODE, AX
	MOVQ AX, call_usualMode(STATE)
	LOAD_MODE(call_usualMode, STATE)

leave:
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
	MOVQ  STATE, DI          // and AX is 0, as attempt returns them
	RET

onThread:
	CMPQ REQUEST, $const_firstCallback
	JCS  keepMode
	JMP  AX

keepMode:
	ADJSP $40           // which aligns the stack, and has the four words that a callee may use on Windows
	MOVQ  STATE, 32(SP)
	CALL  AX
	MOVQ  32(SP), AX
	LOAD_MODE(call_pausedMode, AX)
	ADJSP $-40
	RET

// enterFromWindows(x, y, z, f) calls f(x, y, z), which has System V's convention. That keeps fewer registers.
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
	MOVQ   R8, DX
	CALL   R9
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

// These move Go's argument registers to and from a word for each, at some address.
#define STORE_INTEGERS(at, base) \
	MOVQ AX, (at+0)(base); MOVQ BX, (at+8)(base); MOVQ CX, (at+16)(base); \
	MOVQ DI, (at+24)(base); MOVQ SI, (at+32)(base); MOVQ R8, (at+40)(base); \
	MOVQ R9, (at+48)(base); MOVQ R10, (at+56)(base); MOVQ R11, (at+64)(base)

#define LOAD_INTEGERS(at, base) \
	MOVQ (at+0)(base), AX; MOVQ (at+8)(base), BX; MOVQ (at+16)(base), CX; \
	MOVQ (at+24)(base), DI; MOVQ (at+32)(base), SI; MOVQ (at+40)(base), R8; \
	MOVQ (at+48)(base), R9; MOVQ (at+56)(base), R10; MOVQ (at+64)(base), R11

#define STORE_FLOATS(at, base) \
	MOVQ X0, (at+72)(base); MOVQ X1, (at+80)(base); MOVQ X2, (at+88)(base); \
	MOVQ X3, (at+96)(base); MOVQ X4, (at+104)(base); MOVQ X5, (at+112)(base); \
	MOVQ X6, (at+120)(base); MOVQ X7, (at+128)(base); MOVQ X8, (at+136)(base); \
	MOVQ X9, (at+144)(base); MOVQ X10, (at+152)(base); MOVQ X11, (at+160)(base); \
	MOVQ X12, (at+168)(base); MOVQ X13, (at+176)(base); MOVQ X14, (at+184)(base)

#define LOAD_FLOATS(at, base) \
	MOVQ (at+72)(base), X0; MOVQ (at+80)(base), X1; MOVQ (at+88)(base), X2; \
	MOVQ (at+96)(base), X3; MOVQ (at+104)(base), X4; MOVQ (at+112)(base), X5; \
	MOVQ (at+120)(base), X6; MOVQ (at+128)(base), X7; MOVQ (at+136)(base), X8; \
	MOVQ (at+144)(base), X9; MOVQ (at+152)(base), X10; MOVQ (at+160)(base), X11; \
	MOVQ (at+168)(base), X12; MOVQ (at+176)(base), X13; MOVQ (at+184)(base), X14

// adapter is the code of a function value of any type, whose closure is a Function. See adapter.go.
// Its frame has the arguments and the result of finishUntyped, and then the registers.
TEXT adapter<>(SB), NOSPLIT|WRAPPER, $224-0
	NO_LOCAL_POINTERS
	STORE_INTEGERS(32, SP)
	CMPB Function_hasFloats(DX), $0
	JNE  storeFloats

call:
	MOVQ  DX, SI
	MOVQ  DX, 0(SP)
	LEAQ  32(SP), DX
	MOVQ  DX, CX
	CALL  attempt<>(SB)
	TESTL AX, AX
	JEQ   slowly
	MOVQ  0(SP), SI

done:
	CMPB Function_hasFloats(SI), $0
	JNE  loadFloats

integers:
	LOAD_INTEGERS(32, SP)
	XORPS X15, X15 // which Go keeps zero; both C and finishUntyped leave the goroutine in R14
	RET

storeFloats:
	STORE_FLOATS(32, SP)
	JMP call

loadFloats:
	LOAD_FLOATS(32, SP)
	JMP integers

slowly:
	LEAQ 32(SP), AX
	MOVQ AX, 8(SP)
	MOVQ DI, 16(SP)
	CALL ·finishUntyped(SB)
	MOVQ 24(SP), SI
	JMP  done

// func callWithRegisters(function unsafe.Pointer, r *registers)
//
// Its frame is the room that Go's convention gives a callee to keep its argument registers in.
TEXT ·callWithRegisters(SB), WRAPPER, $256-16
	NO_LOCAL_POINTERS
	MOVQ  function+0(FP), DX
	MOVQ  r+8(FP), R12
	LOAD_INTEGERS(0, R12)
	LOAD_FLOATS(0, R12)
	XORPS X15, X15
	MOVQ  (DX), R12
	CALL  R12
	MOVQ  r+8(FP), R12
	STORE_INTEGERS(0, R12)
	STORE_FLOATS(0, R12)
	RET

DATA ·routines+addresses_adapter(SB)/8, $adapter<>(SB)
DATA ·routines+addresses_run(SB)/8, $run<>(SB)
DATA ·routines+addresses_wake(SB)/8, $wake<>(SB)
DATA ·routines+addresses_pause(SB)/8, $pause<>(SB)
DATA ·routines+addresses_enterFromWindows(SB)/8, $enterFromWindows<>(SB)
GLOBL ·routines(SB), NOPTR, $addresses__size
