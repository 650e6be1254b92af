//go:build !purego

#include "textflag.h"

// func prefetch(base, length uintptr, refs []Ref)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVQ base+0(FP), AX
	MOVQ length+8(FP), BX
	MOVQ refs_base+16(FP), SI
	MOVQ refs_len+24(FP), CX
	JMP  test

next:
	MOVL (SI), DX
	LEAQ (AX)(DX*8), DX
	LEAQ (DX)(BX*1), DI
	ANDQ $-64, DX
	ADDQ $4, SI

line:
	PREFETCHT0 (DX)
	ADDQ       $64, DX
	CMPQ       DX, DI
	JLS        line

test:
	DECQ CX
	JGE  next
	RET
