package neon

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/fixed"
)

// SplatKind is a way in which an instruction fills a register with an immediate.
type SplatKind uint8

// The ways.
const (
	ByteMask     SplatKind = iota // each byte is all zeros or all ones
	Byte                          // in every byte
	ShiftedByte                   // in lanes of 2 or 4 bytes
	InvertedByte                  // the complement of that
	SmallFloat                    // a float of 8 bits, in lanes of 4 bytes
)

// Splat is a constant that takes one instruction.
type Splat struct {
	Kind        SplatKind
	Size, Shift uint8 // in bytes
	Imm         int64
}

// SplatOf returns the instruction that leaves some bytes in the low part of a register, if there is one.
func SplatOf(data []byte) (Splat, bool) {
	var word [8]byte
	for i := range word {
		word[i] = data[i%len(data)]
	}
	if len(data) > 8 && !bytes.Equal(data[8:], word[:]) {
		return Splat{}, false
	}
	n := binary.LittleEndian.Uint64(word[:])
	repeats := func(size uint8) bool { return bits.RotateLeft64(n, 8*int(size)) == n }
	switch {
	case n&0x0101010101010101*0xFF == n:
		return Splat{Kind: ByteMask, Size: 8, Imm: int64(n)}, true
	case repeats(1):
		return Splat{Kind: Byte, Size: 1, Imm: int64(word[0])}, true
	}
	for _, size := range [...]uint8{2, 4} {
		for shift := uint8(0); shift < size && repeats(size); shift++ {
			for kind, lane := range [...]uint64{n, ^n} {
				if lane &= ir.LowBits(8 * int(size)); lane&^(0xFF<<(8*shift)) == 0 {
					return Splat{ShiftedByte + SplatKind(kind), size, shift, int64(lane >> (8 * shift))}, true
				}
			}
		}
	}
	code, ok := fixed.SmallFloatCode(n, 4)
	return Splat{Kind: SmallFloat, Size: 4, Imm: int64(code)}, ok && repeats(4)
}
