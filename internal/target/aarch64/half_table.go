package aarch64

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// halfRows has the arithmetic on half, by its counterpart on float and double. Each encoding follows from that one's.
var halfRows = func() map[mach.Opcode]mach.Opcode {
	const (
		scalarType = 3 << 22
		threeSame  = 1 << 22 // in the place of the bits that follow
		notInHalf  = 1<<21 | 3<<14
		twoSame    = 0xB << 19
	)
	all := map[mach.Opcode]mach.Opcode{}
	for _, op := range slices.Concat(floatRows[:], fusedRows[:], neonRows[:]) {
		if op == 0 || all[op] != 0 {
			continue
		}
		r := *table.Row(op)
		text, isSized := strings.CutSuffix(r.Text, "<sz>")
		bits, shapes := r.Bits|twoSame, both(size2)
		switch {
		case !isSized:
			continue
		case !strings.HasSuffix(text, "<Q>"):
			bits, shapes = r.Bits|scalarType, fixed.Shapes(size2)
		case strings.Contains(text, "<Vm>"):
			bits = r.Bits&^notInHalf | threeSame
		}
		all[op] = rowWith(fullFP16, text, bits, shapes, r.Traits)
	}
	return all
}()

// rowFor returns the row that does on some type what op does on most.
func rowFor(op mach.Opcode, t ir.Type) mach.Opcode {
	if t.Elem() == ir.Half && halfRows[op] != 0 {
		return halfRows[op]
	}
	return op
}

// neonRow returns the row of an operation that is sized by some lanes.
func neonRow(op neon.Op, lanes ir.Type) mach.Opcode { return rowFor(neonRows[op], lanes) }
