//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define CELLS(offset, Y) VMOVDQU offset(SI), Y; VPSUBD Y0, Y, Y; VPSRLD X1, Y, Y

// func sift(slots unsafe.Pointer, s *Sieve) (low, high uint64)
TEXT ·sift(SB), NOSPLIT, $0-32
	MOVQ           slots+0(FP), SI
	MOVQ           s+8(FP), DI
	MOVL           $const_Origin, AX
	VMOVD          AX, X0
	VPBROADCASTD   X0, Y0
	VMOVQ          Sieve_shift(DI), X1
	VBROADCASTI128 Sieve_rows(DI), Y2
	MOVQ           $0x8040201008040201, AX // The bit for each sixteen cells.
	VMOVQ          AX, X3
	VPBROADCASTQ   X3, Y3
	MOVQ           $0x0703060205010400, AX // Packing interleaves the halves of a vector, and this undoes it.
	VMOVQ          AX, X4
	VPMOVZXBD      X4, Y4
	MOVL           $7, AX
	VMOVD          AX, X5
	VPBROADCASTB   X5, Y5
	MOVL           $4, CX

thirtytwo:
	CELLS(0, Y6)
	CELLS(32, Y7)
	CELLS(64, Y8)
	CELLS(96, Y9)
	VPACKSSDW Y7, Y6, Y6
	VPACKSSDW Y9, Y8, Y8
	VPACKUSWB Y8, Y6, Y6
	VPERMD    Y6, Y4, Y6
	VPSHUFB   Y6, Y2, Y7 // A cell from 128 up gets an empty row.
	VPSRLW    $4, Y6, Y6
	VPAND     Y5, Y6, Y6
	VPSHUFB   Y6, Y3, Y6
	VPAND     Y6, Y7, Y7
	VPCMPEQB  Y6, Y7, Y7
	VPMOVMSKB Y7, AX
	SHRQ      $32, R9, R8
	SHRQ      $32, AX, R9
	ADDQ      $128, SI
	DECL      CX
	JNE       thirtytwo

	VZEROUPPER
	MOVQ R8, low+16(FP)
	MOVQ R9, high+24(FP)
	RET
