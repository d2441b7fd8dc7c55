package aarch64

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

// halfRows has the arithmetic on half, by its counterpart on float and double.
var halfRows = func() map[mach.Opcode]mach.Opcode {
	all := map[mach.Opcode]mach.Opcode{}
	for _, op := range slices.Concat(floatRows[:], fusedRows[:], neonRows[:]) {
		if op != 0 && all[op] == 0 && strings.HasSuffix(table.Row(op).Text, "<sz>") {
			all[op] = addHalfRow(op)
		}
	}
	return all
}()

// addHalfRow adds the row that does on half what op does on float and double. Its encoding follows from that one's.
func addHalfRow(op mach.Opcode) mach.Opcode {
	const (
		scalarType = 3 << 22
		byElement  = 1 << 23 // is set for float and double
		threeSame  = 1 << 22 // in the place of the bits that follow
		notInHalf  = 1<<21 | 3<<14
		twoSame    = 0xB << 19
	)
	r := *table.Row(op)
	bits, shapes := r.Bits|twoSame, size2
	switch isOfScalarUnit := r.Bits>>24&0x5E == 0x1E; {
	case isOfScalarUnit:
		bits = r.Bits | scalarType
	case strings.Contains(r.Text, "<elem>"):
		bits = r.Bits &^ byElement
	case strings.Contains(r.Text, "m>"):
		bits = r.Bits&^notInHalf | threeSame
	}
	if r.Takes(4, true) {
		shapes = both(size2)
	}
	return rowWith(r.Needs|fullFP16, strings.Replace(r.Text, "<sz>", "", 1), bits, shapes, r.Traits)
}

// rowFor returns the row that does on some type what op does on most.
func rowFor(op mach.Opcode, t ir.Type) mach.Opcode {
	if t.Elem() == ir.Half && halfRows[op] != 0 {
		return halfRows[op]
	}
	return op
}

// neonRow returns the row of an operation that is sized by some lanes.
func neonRow(op neon.Op, lanes ir.Type) mach.Opcode { return rowFor(neonRows[op], lanes) }
