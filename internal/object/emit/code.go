package emit

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
	"github.com/weft/weft/internal/object/dwarf"
)

// assembler encodes a function. Whatever has a fixed size is encoded once, back to back. Jumps and padding are
// gaps between those bytes, and only the gaps are visited while their sizes settle.
type assembler struct {
	encoder mach.Encoder
	code    mach.Code
	calls   []bool // of each fixup: it is in a call
	gaps    []gap
	shifts  []int  // shifts[i] is the size of the gaps before gap i
	starts  []mark // of each block
	notes   []note
	lists   bool
	lines   []note // every instruction and label, if it lists them
	marks   bool
	places  []mark // of every instruction and of the end, if it marks them
	probe   []byte

	// These serve inline assembly.
	data     [][]byte
	words    []note
	padsData bool
}

// gap is a jump, or else padding up to a multiple of align.
type gap struct {
	at      int // in code.Bytes
	jump    *mach.Inst
	align   int
	size    int
	padding *mach.Inst // the directive that asks for it, if one does
}

// mark is a place in the code: an offset in code.Bytes, and the number of gaps before it.
type mark struct{ at, gaps int32 }

// note is call frame information, and where it starts to hold.
type note struct {
	mark
	in *mach.Inst
}

func (a *assembler) here() mark { return mark{int32(len(a.code.Bytes)), int32(len(a.gaps))} }

func (a *assembler) offset(m mark) int { return int(m.at) + a.shifts[m.gaps] }

func (a *assembler) start(f *mach.Func) {
	a.encoder = f.Target.(mach.Encoder)
	a.code = mach.Code{Bytes: a.code.Bytes[:0], Fixups: a.code.Fixups[:0]}
	a.calls, a.gaps, a.notes, a.starts = a.calls[:0], a.gaps[:0], a.notes[:0], ir.Resize(a.starts, len(f.Blocks))
	a.lines, a.words, a.data = a.lines[:0], a.words[:0], f.Assembled.Bytes
}

// assemble encodes f, notes where its call sites start, and settles its gaps.
func (a *assembler) assemble(f *mach.Func, sites []site) {
	a.start(f)
	a.places = a.places[:0]
	for _, b := range f.Order {
		block := &f.Blocks[b]
		if block.Align > 1 {
			a.gaps = append(a.gaps, gap{at: len(a.code.Bytes), align: int(block.Align)})
		}
		if a.starts[b] = a.here(); a.lists {
			a.lines = append(a.lines, note{a.here(), &mach.Inst{Ref: mach.Ref{Kind: mach.BlockRef, Index: uint32(b)}}})
		}
		for _, in := range block.Insts {
			if len(sites) > 0 && sites[0].call == in {
				sites[0].start, sites = a.here(), sites[1:]
			}
			if a.lists && in.Op >= mach.FirstOpcode {
				a.lines = append(a.lines, note{a.here(), in})
			}
			if a.marks && dwarf.IsCode(in) {
				a.places = append(a.places, a.here())
			}
			a.add(in)
		}
	}
	a.places = append(a.places, a.here())
	a.relax()
}

func (a *assembler) add(in *mach.Inst) {
	switch {
	case isFrameNote(in):
		a.notes = append(a.notes, note{a.here(), in})
	case in.Op < mach.FirstOpcode:
		if added := a.addDirective(in); !added {
			checkIdle(in)
		}
	case in.Ref.Kind == mach.BlockRef && a.encoder.IsJump(in):
		a.gaps = append(a.gaps, gap{at: len(a.code.Bytes), jump: in, size: a.jumpSize(in, 0, 0)})
	default:
		a.encoder.Encode(&a.code, in)
		for len(a.calls) < len(a.code.Fixups) {
			a.calls = append(a.calls, isCall(in))
		}
	}
}

// checkIdle makes sure that a shared opcode stands for no code.
func checkIdle(in *mach.Inst) {
	if in.Op != mach.Define && in.Op != mach.Keep {
		panic("emit: a copy or a jump is not resolved")
	}
}

func (a *assembler) jumpSize(in *mach.Inst, distance, minSize int) int {
	a.probe = a.encoder.EncodeJump(a.probe[:0], in, int64(distance), minSize)
	return len(a.probe)
}

// maxRounds bounds relaxation. Real code settles in a few rounds, but a chain of jumps, each of which pushes the
// next out of range, takes one round for each.
const maxRounds = 12

// relax grows the jumps until all reach. None ever shrinks, so it ends.
func (a *assembler) relax() {
	a.shifts = ir.Resize(a.shifts, len(a.gaps)+1)
	for round, grown := 0, true; grown; round++ {
		a.measure()
		grown = false
		for i := range a.gaps {
			g := &a.gaps[i]
			if g.jump == nil {
				continue
			}
			distance := a.distance(i)
			if round == maxRounds {
				distance *= 4 // more than the growth of other jumps can make it
			}
			if size := a.jumpSize(g.jump, distance, g.size); size > g.size {
				g.size, grown = size, true
			}
		}
	}
}

// measure works out the padding and the shifts from the sizes of the jumps.
func (a *assembler) measure() {
	shift := 0
	for i := range a.gaps {
		g := &a.gaps[i]
		if g.jump == nil {
			g.size = -(g.at + shift) & (g.align - 1)
		}
		if g.padding != nil && g.padding.Disp != 0 && g.size > int(g.padding.Disp) {
			g.size = 0
		}
		shift += g.size
		a.shifts[i+1] = shift
	}
}

// distance returns how far the target of a jump is from its start.
func (a *assembler) distance(i int) int {
	g := &a.gaps[i]
	return a.offset(a.starts[g.jump.Ref.Index]) + int(g.jump.Disp) - g.at - a.shifts[i]
}

// bytes returns the code with its gaps filled, in new memory.
func (a *assembler) bytes() []byte {
	out, done := make([]byte, 0, a.offset(a.here())), 0
	for i, g := range a.gaps {
		out, done = append(out, a.code.Bytes[done:g.at]...), g.at
		if g.jump != nil {
			out = a.encoder.EncodeJump(out, g.jump, int64(a.distance(i)), g.size)
		} else if g.size > 0 {
			out = a.pad(out, &g)
		}
	}
	return append(out, a.code.Bytes[done:]...)
}

// encode gives the function's atom its machine code.
func (e *Emitter) encode() {
	e.lists, e.marks = e.mod.Lists, e.out.described != nil
	e.assemble(e.f, e.sites)
	atom, code := &e.out.atom, e.bytes()
	atom.Stack = e.f.Frame.Size
	atom.IsUnbounded = e.f.Frame.Dynamic || e.f.Target.Info().Spec.InGo && callsThroughPointer(e.f.IR)
	for _, line := range e.lines {
		text := append(e.AppendRef(nil, mach.Ref{Kind: mach.BlockRef, Index: line.in.Ref.Index}), ':')
		if line.in.Op >= mach.FirstOpcode {
			text = e.f.Target.Format(nil, line.in, e)
		}
		atom.Listing = append(atom.Listing, object.Line{Offset: e.offset(line.mark), Text: string(text)})
	}
	if len(code) > math.MaxInt32/4 {
		ir.Refuse(atom.Pos, "the code of %q is larger than the limit of %d bytes", e.f.IR.Name(), math.MaxInt32/4)
	}
	atom.Size, atom.Chunks = uint64(len(code)), []ir.Chunk{{Bytes: code}}
	for _, s := range atom.Symbols {
		s.Size = atom.Size - min(s.Offset, atom.Size)
	}
	e.addFixups(&e.assembler, atom)
	if len(e.out.taken) > 0 {
		e.placeTakenBlocks()
	}
	e.out.frame.rules = e.frameRules(&e.assembler, e.notes, 0, len(code))
	if e.marks {
		e.out.described.Place(func(index int) int { return e.offset(e.places[index]) })
	}
}

// addFixups gives an atom the references of the code that a has encoded.
func (e *Emitter) addFixups(a *assembler, atom *object.Atom) {
	atom.Refs = slices.Grow(atom.Refs, len(a.code.Fixups))
	gaps := 0
	for i, fix := range a.code.Fixups {
		for gaps < len(a.gaps) && a.gaps[gaps].at <= fix.Offset {
			gaps++
		}
		e.callee = a.calls[i]
		offset := uint64(fix.Offset + a.shifts[gaps])
		ref := object.Ref{Offset: offset, Type: fix.Type, Target: e.symbol(fix.Ref), Addend: fix.Addend}
		atom.Refs = append(atom.Refs, ref)
	}
}

func callsThroughPointer(f *ir.Func) bool {
	for v := range ir.Value(len(f.Insts)) {
		if in := f.At(v); (in.Op == ir.Call || in.Op == ir.Invoke) && in.Block != ir.NoBlock && !f.Op(f.Arg(v, 0)).IsConst() {
			return true
		}
	}
	return false
}

// placeTakenBlocks defines the symbols of blocks whose address is in data. One that cannot be reached gets that
// of the function.
func (e *Emitter) placeTakenBlocks() {
	for _, label := range e.out.taken {
		e.takenBlock(label).Atom = &e.out.atom
	}
	for _, b := range e.f.Order {
		if s := e.takenBlock(e.f.Blocks[b].Label); s != nil {
			s.Offset = uint64(e.offset(e.starts[b]))
		}
	}
}
