package asm

import (
	"debug/elf"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// symbols is the names that a text knows. Its symbols are those of the function from first on.
type symbols struct {
	first     int
	places    []place // of each of them
	named     map[string]mach.Ref
	constants map[string]int64
	// The numbered labels that 1b and 1f would stand for.
	behind, ahead map[string]mach.Ref
}

// place is where a text first mentions a symbol, and where in its fragment a label lies.
type place struct {
	mention  Mark
	fragment *fragment
	run      int
	offset   int64
}

func (s *symbols) startSymbols(first int) {
	*s = symbols{
		first: first, named: map[string]mach.Ref{}, constants: map[string]int64{},
		behind: map[string]mach.Ref{}, ahead: map[string]mach.Ref{},
	}
}

func (a *Assembler) symbol(r mach.Ref) *mach.Symbol { return &a.f.Assembled.Symbols[r.Index] }

func (a *Assembler) placeOf(r mach.Ref) *place { return &a.places[int(r.Index)-a.first] }

func (a *Assembler) newSymbol(at Mark, name string) mach.Ref {
	all := &a.f.Assembled.Symbols
	*all = append(*all, mach.Symbol{Name: name, Pos: a.pos, Label: ir.NoBlock})
	a.places = append(a.places, place{mention: at})
	return mach.Ref{Kind: mach.NamedRef, Index: uint32(len(*all) - 1)}
}

func (a *Assembler) symbolNamed(at Mark, name string) mach.Ref {
	r, known := a.named[name]
	if !known {
		r = a.newSymbol(at, name)
		a.named[name] = r
	}
	return r
}

// NeedName says that a relocation needs a symbol itself, as one through the GOT does.
func (a *Assembler) NeedName(r mach.Ref) {
	s := a.symbol(r)
	s.ByName = s.Name != ""
}

func (a *Assembler) checkUndefined(at Mark, r mach.Ref) {
	s := a.symbol(r)
	if _, isConstant := a.constants[s.Name]; s.IsDefined() || isConstant {
		a.FailAt(at, "%.100q is defined twice", s.Name)
	}
}

func (a *Assembler) defineLabel(at Mark, r mach.Ref) {
	a.checkUndefined(at, r)
	s, p := a.symbol(r), a.placeOf(r)
	s.Label, s.Fragment = a.f.NewBlock(), a.current.number
	p.fragment, p.run, p.offset = a.current, a.current.run, a.current.offset
	a.add(mach.Inst{Op: mach.Label, Ref: mach.Ref{Kind: mach.BlockRef, Index: uint32(s.Label)}})
}

func (a *Assembler) labelHere(at Mark) mach.Ref {
	r := a.newSymbol(at, "")
	a.defineLabel(at, r)
	return r
}

func (a *Assembler) defineNumbered(at Mark, number string) {
	r := a.numberedLabel(at, number, true)
	a.defineLabel(at, r)
	a.behind[number] = r
	delete(a.ahead, number)
}

func (a *Assembler) numberedLabel(at Mark, number string, isAhead bool) mach.Ref {
	labels := a.behind
	if isAhead {
		labels = a.ahead
	}
	if _, known := labels[number]; !known {
		labels[number] = a.newSymbol(at, "")
	}
	return labels[number]
}

// distance returns the bytes from one label to another, if nothing of an unknown size lies between them.
func (a *Assembler) distance(from, to mach.Ref) (bytes int64, known bool) {
	if from.Kind == mach.NoRef || to.Kind == mach.NoRef {
		return 0, false
	}
	p, q := a.placeOf(from), a.placeOf(to)
	return q.offset - p.offset, p.fragment != nil && p.fragment == q.fragment && p.run == q.run
}

func (a *Assembler) readSymbol() mach.Ref {
	start := a.Here()
	return a.symbolNamed(start, a.name())
}

func marking(mark func(*mach.Symbol)) func(*Assembler) {
	return func(a *Assembler) { a.list(func() { mark(a.symbol(a.readSymbol())) }) }
}

var symbolTypes = map[string]elf.SymType{
	"function": elf.STT_FUNC, "STT_FUNC": elf.STT_FUNC, "object": elf.STT_OBJECT, "STT_OBJECT": elf.STT_OBJECT,
	"notype": elf.STT_NOTYPE, "tls_object": elf.STT_TLS, "gnu_indirect_function": elf.STT_GNU_IFUNC,
}

func (a *Assembler) symbolType() {
	r := a.readSymbol()
	a.Accept(",")
	start := a.Here()
	t, known := symbolTypes[a.typeName()]
	if !known {
		a.FailAt(start, "this type of symbol is not supported")
	}
	a.symbol(r).Type = t
}

func (a *Assembler) symbolSize() {
	r := a.readSymbol()
	a.Expect(",")
	start := a.Here()
	switch v := a.Expression(); {
	case v.IsNumber() && v.Number >= 0:
		a.symbol(r).Size = uint64(v.Number)
	case v.Base == r && v.Number == 0 && v.Symbol.Kind != mach.NoRef:
		a.symbol(r).End = v.Symbol
	default:
		a.FailAt(start, "a size must be a number, or the distance from its symbol to a label")
	}
}

func (a *Assembler) symbolVersion() {
	r := a.readSymbol()
	a.Expect(",")
	version := a.name()
	for a.Accept("@") {
		version += "@" + a.Word()
	}
	isPlain := func(c rune) bool { return c == '@' || c < 0x80 && continuesName(byte(c)) }
	if !strings.Contains(version, "@") || !startsName(version[0]) || strings.TrimFunc(version, isPlain) != "" {
		a.Fail("expected a name with a version, such as f@V1")
	}
	a.symbol(r).Versions = append(a.symbol(r).Versions, version)
}

func (a *Assembler) set() {
	start := a.Here()
	name := a.name()
	a.Expect(",")
	a.assign(start, name)
}

// assign reads the value of a name. A constant may change, but an address may not.
func (a *Assembler) assign(at Mark, name string) {
	v := a.Expression()
	_, isSymbol := a.named[name]
	switch {
	case name == ".":
		a.FailAt(at, "moving the place of the next byte is not supported: use .skip")
	case v.IsNumber() && isSymbol:
		a.FailAt(at, "the constant %.100q must be set before its first use, and cannot be exported", name)
	case v.IsNumber():
		a.constants[name] = v.Number
	case v.Base.Kind != mach.NoRef || v.Variant != "":
		a.FailAt(at, "%.100q must be a constant that is known here, or an address", name)
	default:
		r := a.symbolNamed(at, name)
		a.checkUndefined(at, r)
		a.symbol(r).Equals, a.symbol(r).Offset = v.Symbol, v.Number
	}
}

func (a *Assembler) finishSymbols() {
	isGo := a.f.IR.Sig != nil && a.f.IR.Sig.Conv == ir.ConvGo
	for i, p := range a.places {
		s := &a.f.Assembled.Symbols[a.first+i]
		_, isConstant := a.constants[s.Name]
		switch {
		case s.Name == "" && !s.IsDefined():
			a.FailAt(p.mention, "this text has no such numbered label")
		case isConstant:
			a.FailAt(p.mention, "the constant %.100q cannot be a symbol too", s.Name)
		case isGo && (s.Label == ir.NoBlock || s.IsExported()):
			a.FailAt(p.mention, "the symbol %.100q is not supported in Go's assembly", s.Name)
		case a.machine.Syntax().OnlyLabels && (s.Label == ir.NoBlock || s.IsExported()):
			a.FailAt(p.mention, "the symbol %.100q is not supported in assembly for this system", s.Name)
		}
	}
	if a.own != nil {
		a.findJumps(a.own)
	}
	for _, fr := range a.others {
		a.findJumps(fr)
	}
}

// findJumps makes each jump to a label of its own fragment a jump to a block, which needs no relocation.
func (a *Assembler) findJumps(fr *fragment) {
	for _, in := range fr.insts {
		if in.Op < mach.FirstOpcode || in.Ref.Kind != mach.NamedRef {
			continue
		}
		s, jump := a.symbol(in.Ref), *in
		jump.Ref = mach.Ref{Kind: mach.BlockRef, Index: uint32(s.Label)}
		if a.placeOf(in.Ref).fragment == fr && !s.Weak && a.machine.IsJump(&jump) {
			*in = jump
		}
	}
}
