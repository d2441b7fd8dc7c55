#include "textflag.h"

// No cache has lines of fewer than 16 bytes.
TEXT ·flushLines(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MOVD R0, R2

clean:
	WORD $0xD50B7B22 // dc cvau, x2
	ADD  $16, R2
	CMP  R1, R2
	BLO  clean
	DSB  $11

invalidate:
	WORD $0xD50B7520 // ic ivau, x0
	ADD  $16, R0
	CMP  R1, R0
	BLO  invalidate
	DSB  $11
	ISB  $15
	RET
