package analysis

import "github.com/weft/weft/internal/ir"

// Aliases tells whether accesses to memory may meet. It stays true while a pass changes the function, since it sets an
// object apart only from the pointers that Compute saw to be no part of it. A newer pointer may lead anywhere.
type Aliases struct {
	f       *ir.Func
	escapes []bool // indexed by Value; a value beyond its end counts as escaped
	traced  []bool // indexed by Value: Object led from it to a local object, which did not escape that way
}

// Compute finds the objects of f that escape. Every instruction must stand in its block.
func (a *Aliases) Compute(f *ir.Func) {
	a.f, a.escapes, a.traced = f, a.escapes[:0], a.traced[:0]
	for v := range ir.Value(len(f.Insts)) {
		isLive := f.Insts[v].Block != ir.NoBlock || f.Insts[v].Op == ir.Param
		if isLive && IsLocalObject(f, v) {
			a.findEscapes()
			return
		}
	}
}

// Distinct reports whether two locations never share a byte, even where their addresses come from different
// iterations of a loop. It ignores offsets and sizes.
func (a *Aliases) Distinct(x, y *Location) bool {
	if a.distinctTags(x.Tag, y.Tag) {
		return true
	}
	return x.Object != y.Object && (a.excludes(x.Object, y.Object) || a.excludes(y.Object, x.Object))
}

// MayAlias reports whether two locations may share a byte, given that a value in both addresses is the same number.
func (a *Aliases) MayAlias(x, y *Location) bool {
	// At a known distance the answer is exact, whatever the type tags say.
	if x.SameTerms(y.Address) && x.Size != AnySize && y.Size != AnySize {
		distance := ir.SignExtend(uint64(y.Offset-x.Offset), a.f.Type(x.Base).ElemBits())
		return distance < x.Size && distance > -y.Size
	}
	return !a.Distinct(x, y)
}

func (a *Aliases) distinctTags(x, y ir.AliasTag) bool {
	return x != y && x != 0 && y != 0 && !a.descends(x, y) && !a.descends(y, x)
}

// descends reports whether ancestor may lie above tag.
func (a *Aliases) descends(tag, ancestor ir.AliasTag) bool {
	for n := 0; n < maxSteps && tag != ancestor && tag != 0; n++ {
		tag = a.f.Module.AliasTags[tag].Parent
	}
	return tag != 0
}

// excludes reports whether x is an object that the different pointer y cannot be derived from.
func (a *Aliases) excludes(x, y ir.Value) bool {
	f := a.f
	if g := f.GlobalOf(x); g != nil {
		h := f.GlobalOf(y) // if either is an alias, it may name the other
		return h != nil && g.Kind == ir.Variable && h.Kind == ir.Variable
	}
	if !IsLocalObject(f, x) {
		return false
	}
	switch op := f.Op(y); {
	case op == ir.Param || op == ir.Symbol || IsLocalObject(f, y): // y comes from before x, or is an object itself
		return true
	case derives(op) || op == ir.Const: // the walk gave up before y's object, or y is only a base for an address
		return false
	case int(y) >= len(a.traced) || a.traced[y]: // a pass has since made y, or changed the way from it to its object
		return false
	}
	// y was loaded, chosen, returned or made of an integer. To be derived from x, x must have gone one of those ways.
	return !a.Escapes(x)
}

// OwnObject is the Sub of an Opaque that stands for a local object, in code that is only priced.
const OwnObject = 1

// IsLocalObject reports whether all that this function does to an object goes through pointers derived from v.
func IsLocalObject(f *ir.Func, v ir.Value) bool {
	switch in := f.At(v); in.Op {
	case ir.Alloca, ir.DynAlloca:
		return true
	case ir.Opaque:
		return in.Sub == OwnObject
	case ir.Param:
		return f.Sig.Params[in.Aux].Attrs&(ir.NoAlias|ir.ByVal) != 0
	case ir.Call, ir.Invoke:
		results := f.Signature(v).Results
		return len(results) == 1 && results[0].Attrs&ir.NoAlias != 0
	}
	return false
}

// Escapes reports whether some pointer into an object may exist that Object does not trace back to it.
func (a *Aliases) Escapes(object ir.Value) bool {
	return !IsLocalObject(a.f, object) || int(object) >= len(a.escapes) || a.escapes[object]
}

func (a *Aliases) findEscapes() {
	f := a.f
	a.escapes, a.traced = ir.Resize(a.escapes, len(f.Insts)), ir.Resize(a.traced, len(f.Insts))
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			for i, arg := range f.Args(v) {
				if !f.Type(arg).IsPtr() || onlyAccesses(f, v, i) {
					continue
				}
				object := Object(f, arg)
				switch {
				case !IsLocalObject(f, object):
				case tracesBack(f, v, object):
					a.traced[v] = true
				default:
					a.escapes[object] = true
				}
			}
		}
	}
}

// tracesBack reports whether v is a pointer whose Object is known to be this one.
func tracesBack(f *ir.Func, v, object ir.Value) bool {
	op := f.Op(v)
	return (op == ir.Phi || derives(op)) && Object(f, v) == object
}

// onlyAccesses reports whether v makes no other pointer of its operand i.
func onlyAccesses(f *ir.Func, v ir.Value, i int) bool {
	switch op := f.Op(v); op {
	case ir.MemCopy, ir.MemMove, ir.LifetimeStart, ir.LifetimeEnd, ir.Prefetch, ir.ICmp, ir.Copy:
		return true
	case ir.Call, ir.Invoke:
		return i > 0 && f.Signature(v).Params[i-1].Attrs&(ir.NoCapture|ir.ByVal) != 0
	default:
		return op.IsAccess() && i == 0
	}
}

// IsConstant reports whether nothing writes a location while the function runs.
func (a *Aliases) IsConstant(l *Location) bool {
	if in := a.f.At(l.Object); in.Op == ir.Param {
		const frozen = ir.NoAlias | ir.ReadOnly
		return a.f.Sig.Params[in.Aux].Attrs&frozen == frozen
	}
	g := a.f.GlobalOf(l.Object)
	return g != nil && g.Kind == ir.Variable && g.Constant
}

// MayWrite reports whether the instruction v may change a location, or let another thread's change be seen.
func (a *Aliases) MayWrite(v ir.Value, l *Location) bool {
	in := a.f.At(v)
	switch {
	case !in.Writes() || in.Op == ir.Prefetch || in.Op == ir.Constrained || a.IsConstant(l):
		return false
	case in.Op == ir.LifetimeStart || in.Op == ir.LifetimeEnd:
		object := At(a.f, a.f.Arg(v, 0), AnySize)
		return !a.Distinct(&object, l)
	case in.Op == ir.Call || in.Op == ir.Invoke:
		return a.callTouches(v, l, ir.NoWrite, ir.ReadOnly|ir.ByVal)
	case in.Op.IsAccess() && !in.Has(ir.Volatile):
		written := Locate(a.f, v)
		return a.MayAlias(&written, l)
	}
	return true
}

// MayRead reports whether the instruction v may depend on what a location holds. It does not count that v may
// leave the function.
func (a *Aliases) MayRead(v ir.Value, l *Location) bool {
	in := a.f.At(v)
	switch {
	case !in.Reads():
		return false
	case in.Op == ir.Call || in.Op == ir.Invoke:
		return a.callTouches(v, l, 0, 0)
	case !in.Op.IsAccess() || in.Has(ir.Volatile):
		return true
	}
	read := Locate(a.f, v)
	if in.Op == ir.MemCopy || in.Op == ir.MemMove {
		read = Source(a.f, v)
	}
	return a.MayAlias(&read, l)
}

// callTouches reports whether a call may reach a location, where some attributes of it or of an argument say no.
// A callee may synchronize with other threads, so only an object that has not escaped is out of its reach.
func (a *Aliases) callTouches(call ir.Value, l *Location, never ir.FuncAttrs, neverThrough ir.Attrs) bool {
	sig := a.f.Signature(call)
	switch {
	case sig.Attrs&(ir.ReturnsTwice|ir.Convergent) != 0:
		return true
	case sig.Attrs&never != 0:
		return false
	case call == l.Object: // it allocates the object
		return true
	case sig.Attrs&ir.ArgMemOnly == 0 && a.Escapes(l.Object):
		return true
	}
	for i, arg := range a.f.Args(call)[1:] {
		if a.f.Type(arg).IsPtr() && sig.Params[i].Attrs&neverThrough == 0 {
			if passed := (Location{Object: Object(a.f, arg)}); !a.Distinct(&passed, l) {
				return true
			}
		}
	}
	return false
}
