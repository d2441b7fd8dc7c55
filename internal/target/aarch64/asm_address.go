package aarch64

import (
	"math"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// readAddress reads an address of any mode. The field that it is for must then check that it has that mode.
//
//	[x0]    [x0, #8]    [x0, #8]!    [x0], #8    [x0], x1    [x0, w1, sxtw #3]    [x0, :lo12:name]
func (r *reader) readAddress() (ok bool) {
	if found := r.Accept("["); !found {
		return false
	}
	base, ok := r.registerAs(view{letter: 'x'}, true)
	r.in.Operands = append(r.in.Operands, baseIn(base))
	hasOffset := r.Accept(",")
	if ok = ok && (!hasOffset || r.readOffset()) && r.Accept("]"); !ok {
		return false
	}
	switch {
	case hasOffset && r.Peek() == '!':
		r.in.Form |= preIndexed
		return r.Accept("!")
	case !hasOffset && r.Peek() == ',':
		r.in.Form |= postIndexed
		return r.Accept(",") && r.readStep()
	}
	return true
}

func (r *reader) readDisplacement() (ok bool) {
	n, ok := r.within(math.MinInt32, math.MaxInt32)
	r.in.Disp = int32(n)
	return ok
}

func (r *reader) addIndex(index mach.Reg) {
	r.in.Operands = append(r.in.Operands, mach.Operand{Reg: index, Role: mach.Index})
}

func (r *reader) readOffset() (ok bool) {
	r.Accept("#")
	switch {
	case r.Peek() == ':':
		return r.readReference(func(way *reference) string { return way.low })
	case r.AtNumber():
		return r.readDisplacement()
	}
	index, v := r.register()
	if !v.isGeneral() || v.laneBytes != 0 || index == sp {
		return false
	}
	r.addIndex(index)
	r.setKind(uxtx)
	if found := r.Accept(","); !found {
		return v.letter == 'x'
	}
	kind, shift, ok := r.extension(v.letter)
	r.setKind(kind)
	r.in.Scale = 1 << max(0, shift)
	takesWord := kind&uxtw != 0 // and no byte or half
	return ok && takesWord && (shift <= 0 || r.in.Scale == r.in.Size)
}

func (r *reader) readStep() (ok bool) {
	if r.Peek() == '#' || r.AtNumber() {
		return r.readDisplacement()
	}
	step, ok := r.registerAs(view{letter: 'x'}, false)
	r.addIndex(step)
	return ok && step != zr
}

func (r *reader) movesOn() bool { return r.in.Form&(preIndexed|postIndexed) != 0 }

// hasOnlyNumber reports whether the address has neither an index nor a symbol.
func (r *reader) hasOnlyNumber() bool {
	return r.in.Operand(mach.Index) == nil && r.in.Ref.Kind == mach.NoRef
}

func readMemory(r *reader, _ *fixed.Part) (ok bool) {
	if ok = r.readAddress(); !ok {
		return false
	}
	switch disp := int64(r.in.Disp); {
	case r.movesOn():
		return r.hasOnlyNumber() && isShortOffset(disp)
	case r.in.Ref.Via == viaGOT:
		return r.in.Op == LDR && r.in.Size == 8
	default:
		return !r.hasOnlyNumber() || isScaledOffset(disp, r.in.Size) || isShortOffset(disp)
	}
}

// readUnmovedMemory takes no offset that is unscaled, since not all assemblers would read that back.
func readUnmovedMemory(r *reader, p *fixed.Part) (ok bool) {
	return readMemory(r, p) && !r.movesOn() && (!r.hasOnlyNumber() || isScaledOffset(int64(r.in.Disp), r.in.Size))
}

func readUnscaled(r *reader, _ *fixed.Part) (ok bool) {
	return r.readAddress() && r.hasOnlyNumber() && !r.movesOn() && isShortOffset(int64(r.in.Disp))
}

func readBase(r *reader, p *fixed.Part) (ok bool) { return readUnscaled(r, p) && r.in.Disp == 0 }

func readPair(r *reader, _ *fixed.Part) (ok bool) {
	return r.readAddress() && r.hasOnlyNumber() && isPairOffset(r.in.Disp, r.in.Size)
}

func readUnmovedPair(r *reader, p *fixed.Part) (ok bool) { return readPair(r, p) && !r.movesOn() }

func readStepped(r *reader, _ *fixed.Part) (ok bool) {
	if ok = r.readAddress(); !ok {
		return false
	}
	if r.in.Form&postIndexed == 0 {
		return !r.movesOn() && r.hasOnlyNumber() && r.in.Disp == 0
	}
	return !r.hasOnlyNumber() || r.in.Disp == steppedBytes(&r.in)
}

// readPlace reads a symbol or a label, to which a number may be added.
func readPlace(r *reader, _ *fixed.Part) (ok bool) {
	start := r.Here()
	reg, _ := r.register()
	r.Rewind(start)
	if reg != mach.NoReg || r.AtEnd() || strings.IndexByte("[{#=:,", r.Peek()) >= 0 {
		return false
	}
	v := r.Expression()
	r.in.Ref, r.in.Disp = v.Symbol, int32(v.Number)
	return v.Symbol.Kind != mach.NoRef && v.Base.Kind == mach.NoRef && v.Variant == "" && int64(r.in.Disp) == v.Number
}

// readLabel is readPlace for a field that counts words.
func readLabel(r *reader, p *fixed.Part) (ok bool) { return readPlace(r, p) && r.in.Disp%4 == 0 }

// readReference reads a symbol, after the prefix that says whether it is reached through the GOT.
func (r *reader) readReference(prefixOf func(*reference) string) (ok bool) {
	for _, way := range [...]uint8{viaGOT, viaPage} {
		if found := r.Accept(prefixOf(&references[way])); !found {
			continue
		}
		if ok = readPlace(r, nil); ok && way == viaGOT {
			r.in.Ref.Via = way
			r.NeedName(r.in.Ref)
			return r.in.Disp == 0
		}
		return ok
	}
	return false
}

func readPage(r *reader, _ *fixed.Part) (ok bool) {
	return r.readReference(func(way *reference) string { return way.page })
}

func readLow(r *reader, _ *fixed.Part) (ok bool) {
	r.Accept("#")
	return r.readReference(func(way *reference) string { return way.low }) && r.in.Ref.Via == viaPage
}
