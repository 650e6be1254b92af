//go:build !purego

#include "textflag.h"

// func prefetch(base unsafe.Pointer, refs []Ref)
TEXT ·prefetch(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), AX
	MOVQ refs_base+8(FP), SI
	MOVQ refs_len+16(FP), CX
	JMP  test

next:
	MOVL       (SI), DX
	PREFETCHT0 (AX)(DX*8)
	PREFETCHT0 24(AX)(DX*8)
	ADDQ       $4, SI

test:
	DECQ CX
	JGE  next
	RET
