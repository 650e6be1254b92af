//go:build !purego

#include "textflag.h"

// SSE2 compares signed numbers only, so both sides are moved by 2^31.
#define OUTSIDE(offset, X) MOVOU offset(SI), X; PSUBL X0, X; PCMPGTL X1, X

// func within(slots unsafe.Pointer, start, length uint32, masks *[2]uint64)
TEXT ·within(SB), NOSPLIT, $0-24
	MOVQ   slots+0(FP), SI
	MOVL   start+8(FP), AX
	MOVL   length+12(FP), BX
	MOVQ   masks+16(FP), DI
	XORQ   R8, R8
	XORQ   R9, R9
	TESTL  BX, BX
	JEQ    done
	ADDL   $0x80000000, AX
	ADDL   $0x7fffffff, BX
	MOVQ   AX, X0
	MOVQ   BX, X1
	PSHUFD $0, X0, X0
	PSHUFD $0, X1, X1
	MOVL   $8, CX

sixteen:
	OUTSIDE(0, X2)
	OUTSIDE(16, X3)
	OUTSIDE(32, X4)
	OUTSIDE(48, X5)
	PACKSSLW X3, X2
	PACKSSLW X5, X4
	PACKSSWB X4, X2
	PMOVMSKB X2, AX
	NOTL     AX
	SHRQ     $16, R9, R8
	SHRQ     $16, AX, R9
	ADDQ     $64, SI
	DECL     CX
	JNE      sixteen

done:
	MOVQ R8, (DI)
	MOVQ R9, 8(DI)
	RET
