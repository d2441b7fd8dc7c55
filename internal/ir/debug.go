package ir

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir/debuginfo"
)

// Debug ties a module to the program that it was compiled from.
type Debug struct {
	Units     []*debuginfo.Node // at least one
	Files     []*debuginfo.File // by their numbers, less one
	Locations []Located         // in rising order
	Loops     map[Pos]Span      // by the branch that leads back
	Globals   []DebugGlobal
}

// Located is the location of the instructions at a Pos.
type Located struct {
	Pos      Pos
	Location *debuginfo.Location
}

// Span is where a loop starts and ends. End may be nil.
type Span struct{ Start, End *debuginfo.Location }

// DebugGlobal says that a global holds a variable of the source, or a part of one.
type DebugGlobal struct {
	Global *Global
	Value  *debuginfo.Node // a TagGlobalValue
}

// At returns the location that the text gives the instruction at pos, or nil.
func (d *Debug) At(pos Pos) *debuginfo.Location {
	byPos := func(l Located, pos Pos) int { return cmp.Compare(l.Pos, pos) }
	i, found := slices.BinarySearchFunc(d.Locations, pos, byPos)
	if !found {
		return nil
	}
	return d.Locations[i].Location
}

// Binding says where a variable of the source, or a fragment of it, is for all of its life.
//
// It is no use of its Value, and no pass looks at it. That is safe since the Value is steady (see IsSteady): whatever
// it is replaced by, if anything, is still the variable's value wherever it can be found.
type Binding struct {
	Variable *debuginfo.Node
	Location *debuginfo.Location // which tells the inlined calls of one function apart
	Pos      Pos                 // of the statement that binds it
	Fragment debuginfo.Fragment

	// At most one of these is set. If none is, the variable is known, but not its value.
	Value    Value
	Global   *Global // its address
	Constant *debuginfo.Constant
	Type     Type // of that value

	// InMemory says that the value is an address, from which the DWARF operations of Path lead to the variable.
	InMemory bool
	Path     []byte
	// Until is not 0 for a parameter that is assigned to. The binding holds only before the instruction there.
	Until Pos
}

// IsSteady reports whether v is the same wherever it is used in one call of the function.
func (f *Func) IsSteady(v Value) bool {
	op := f.Op(v)
	return op == Param || op == Alloca || op.IsConst()
}

// Inlining gives the instructions of one inlined call positions of their own, beyond those of any text, so that each
// still leads both to its source and to that call. Only a module with debug information has them.
type Inlining struct {
	First  Pos // stands for Callee
	Callee Pos // the first position in the callee
	Size   Pos
	Call   Pos
	Known  bool // the callee has debug information
}

// firstInlinedPos is above the size of any text.
const firstInlinedPos Pos = 1<<30 + 2

// NewInlining records that a callee's body takes the place of the call at a position.
func (f *Func) NewInlining(callee *Func, call Pos) Inlining {
	first, last := callee.Global.Pos, callee.Global.Pos
	for i := range callee.Insts {
		last = max(last, callee.Insts[i].Pos) // a terminator, which follows every label and binding
	}
	in := Inlining{First: firstInlinedPos, Callee: first, Size: last - first + 1, Call: call}
	in.Known = callee.Subprogram != nil
	if n := len(f.Inlinings); n > 0 {
		in.First = f.Inlinings[n-1].First + f.Inlinings[n-1].Size
	}
	if in.Size > math.MaxUint32-in.First {
		Refuse(call, "more than 3 GiB of text is inlined into one function, which debug information cannot describe")
	}
	f.Inlinings = append(f.Inlinings, in)
	return in
}

// Place returns the position that stands for one of the callee's.
func (in Inlining) Place(pos Pos) Pos {
	if pos < in.Callee {
		return 0
	}
	return in.First + pos - in.Callee
}

// inliningAt returns the index of the inlining that pos belongs to, or -1.
func (f *Func) inliningAt(pos Pos) int {
	if pos < firstInlinedPos {
		return -1
	}
	byFirst := func(in Inlining, pos Pos) int { return cmp.Compare(in.First, pos) }
	after, _ := slices.BinarySearchFunc(f.Inlinings, pos+1, byFirst)
	return after - 1
}

// Origin returns the place in the module's text that a position of f stands for.
func (f *Func) Origin(pos Pos) Pos {
	i := f.inliningAt(pos)
	if i < 0 {
		return pos
	}
	return f.Inlinings[i].Callee + pos - f.Inlinings[i].First
}

// Locator finds the locations of a function's positions. In them, weft's inlining looks like the front end's.
type Locator struct {
	f       *Func
	inlined map[inlinedLocation]*debuginfo.Location
}

// inlinedLocation is a callee's location in one inlining. Nil stands for the call itself.
type inlinedLocation struct {
	inlining int
	own      *debuginfo.Location
}

// NewLocator returns the locator of a function, whose module need have no debug information.
func NewLocator(f *Func) *Locator {
	return &Locator{f, map[inlinedLocation]*debuginfo.Location{}}
}

// At returns the location of the instructions at pos, or nil.
func (l *Locator) At(pos Pos) *debuginfo.Location {
	if l.f.Module.Debug == nil {
		return nil
	}
	if i := l.f.inliningAt(pos); i >= 0 && !l.f.Inlinings[i].Known {
		return l.At(l.f.Inlinings[i].Call)
	}
	return l.Inlined(pos, l.f.Module.Debug.At(l.f.Origin(pos)))
}

// Inlined returns what becomes of a location that the text states at the origin of pos.
func (l *Locator) Inlined(pos Pos, own *debuginfo.Location) *debuginfo.Location {
	i := l.f.inliningAt(pos)
	if i < 0 || own == nil {
		return own
	}
	return l.within(i, own)
}

// within returns a copy of a chain of inlined calls that goes on to an inlining's call, or nil if that has no location.
func (l *Locator) within(inlining int, own *debuginfo.Location) *debuginfo.Location {
	key := inlinedLocation{inlining, own}
	if known, ok := l.inlined[key]; ok {
		return known
	}
	var copied *debuginfo.Location
	if own == nil {
		if call := l.At(l.f.Inlinings[inlining].Call); call != nil {
			copied = new(*call)
		}
	} else if caller := l.within(inlining, own.InlinedAt); caller != nil {
		copied = &debuginfo.Location{Line: own.Line, Column: own.Column, Scope: own.Scope, InlinedAt: caller}
	}
	l.inlined[key] = copied
	return copied
}
