//go:build !purego

#include "textflag.h"

// func prefetch(base, length uintptr, refs []Ref)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVD base+0(FP), R0
	MOVD length+8(FP), R1
	MOVD refs_base+16(FP), R2
	MOVD refs_len+24(FP), R3
	CBZ  R3, done

next:
	MOVWU.P 4(R2), R4
	ADD     R4<<3, R0, R4
	ADD     R1, R4, R5
	AND     $-64, R4

line:
	PRFM (R4), PLDL1KEEP
	ADD  $64, R4
	CMP  R5, R4
	BLS  line
	SUB  $1, R3
	CBNZ R3, next

done:
	RET
