package text

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// intrinsic is a function whose name starts with "llvm.". It joins the module only if a call to it remains.
type intrinsic struct {
	name        string
	base        string // without "llvm." and the types
	op          ir.Inst
	declaration *ir.Global
}

func (p *parser) intrinsicNamed(name string) *intrinsic {
	known := p.intrinsics[name]
	if known == nil {
		known = &intrinsic{name: name, base: baseName(name)}
		known.op = plainIntrinsic(known.base)
		p.intrinsics[name] = known
	}
	return known
}

// baseName cuts an intrinsic's name before its first type, and drops "experimental." where later LLVMs did.
func baseName(name string) string {
	name, end := strings.TrimPrefix(name, "llvm."), 0
	for part := range strings.SplitSeq(name, ".") {
		if end > 0 && isMangledType(part) {
			name = name[:end-1]
			break
		}
		end += len(part) + 1
	}
	return strings.TrimPrefix(name, "experimental.")
}

func isMangledType(s string) bool {
	for _, prefix := range [...]string{"i", "f", "p", "v", "nxv", "bf", "a"} {
		if rest, ok := strings.CutPrefix(s, prefix); ok && rest != "" && isDigit(rest[0]) {
			return true
		}
	}
	return strings.HasPrefix(s, "sl_") || strings.HasPrefix(s, "s_")
}

// intrinsicGlobal returns the declaration of an intrinsic that stays a call.
func (p *parser) intrinsicGlobal(known *intrinsic) *ir.Global {
	for _, arg := range p.args[1:] {
		if arg == ir.None {
			ir.Refuse(p.instPos, "the intrinsic %s is not supported", excerpt(known.name))
		}
	}
	g := p.m.Lookup(known.name)
	if g == nil {
		if g = known.declaration; g == nil {
			g = &ir.Global{Name: known.name, Kind: ir.Function, Pos: p.instPos, Sig: p.sharedSignature()}
		}
		p.m.AddGlobal(g)
	}
	p.need(g.Kind == ir.Function && g.Sig.Result() == p.sig.Result() && g.Sig.Fixed == p.sig.Fixed)
	for i, slot := range g.Sig.Params[:g.Sig.Fixed] {
		p.need(slot.Type == p.sig.Params[i].Type)
	}
	return g
}

// plainOps are the operations whose intrinsic has their name and their operands.
var plainOps = [...]ir.Op{
	ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.SShlSat, ir.UShlSat, ir.CtPop,
	ir.BSwap, ir.BitReverse, ir.FShl, ir.FShr, ir.SCmp, ir.UCmp, ir.CopySign, ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum,
	ir.MinimumNum, ir.MaximumNum, ir.FMA, ir.FMulAdd, ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven,
	ir.Rint, ir.Canonicalize, ir.FPToUISat, ir.FPToSISat, ir.TypeID, ir.Reverse, ir.PartialAdd, ir.LaneMask, ir.StepVector,
	ir.VScale, ir.StackSave, ir.StackRestore, ir.VaStart, ir.VaCopy, ir.Trap, ir.DebugTrap,
}

// plainIntrinsic returns the one instruction that an intrinsic is, whose Op is Invalid if there is none.
func plainIntrinsic(base string) ir.Inst {
	for _, op := range plainOps {
		if op.String() == base {
			return ir.Inst{Op: op}
		}
	}
	switch base {
	case "nearbyint":
		return ir.Inst{Op: ir.Rint}
	case "vector.partial.reduce.fadd":
		return ir.Inst{Op: ir.PartialAdd}
	case "vector.compress":
		return ir.Inst{Op: ir.Compress}
	case "llrint", "llround":
		base = base[1:]
	case "modf", "frexp", "sinpi", "cospi":
		return ir.Inst{}
	}
	for fn := range ir.NumMathFuncs {
		if fn.String() == base && fn.HasIntrinsic() {
			return ir.Inst{Op: ir.Math, Sub: uint8(fn)}
		}
	}
	return ir.Inst{}
}

// intrinsicCall is a call to expand. Its methods check only what they rely on, and leave the rest to the verifier.
type intrinsicCall struct {
	*parser
	t     ir.Type
	args  []ir.Value
	flags ir.Flags
}

func (p *parser) need(ok bool) {
	if !ok {
		ir.Refuse(p.instPos, "the arguments or the result do not suit this intrinsic")
	}
}

// expandIntrinsic emits the operations that the call in p.args stands for. It returns None if it knows none.
func (p *parser) expandIntrinsic(known *intrinsic, flags ir.Flags) ir.Value {
	c := intrinsicCall{p, p.sig.Result(), p.args[1:], flags}
	v := c.expand(known.base, known.op)
	if v != ir.None {
		p.need(p.f.Type(v) == c.t)
	}
	return v
}

func (c intrinsicCall) expand(base string, plain ir.Inst) ir.Value {
	if plain.Op != ir.Invalid {
		return c.plain(plain)
	}
	family, rest, _ := strings.Cut(base, ".")
	switch family {
	case "vp":
		return c.predicated(rest)
	case "constrained":
		return c.constrained(rest)
	case "masked":
		return c.masked(rest)
	case "vector":
		return c.vector(rest)
	}
	if v := c.hint(base); v != ir.None {
		return v
	}
	if v := c.memory(base); v != ir.None {
		return v
	}
	return c.arithmetic(base)
}

// plain emits one instruction on all of the arguments.
func (c intrinsicCall) plain(in ir.Inst) ir.Value {
	for i := range c.args {
		c.arg(i)
	}
	if in.Op == ir.Math && ir.MathFunc(in.Sub) == ir.PowI && c.t.IsVector() && !c.argType(1).IsVector() {
		c.args[1] = c.splat(c.t.WithElem(c.argType(1)), c.args[1])
	}
	in.Type, in.Flags = c.t, c.flags
	return c.emit(in, c.args...)
}

// arg returns an argument that is a scalar or a vector.
func (c intrinsicCall) arg(i int) ir.Value {
	c.need(i >= 0 && i < len(c.args) && c.args[i] != ir.None && !c.f.Type(c.args[i]).IsAggregate())
	return c.args[i]
}

func (c intrinsicCall) argType(i int) ir.Type { return c.f.Type(c.arg(i)) }

// takes checks the number of arguments.
func (c intrinsicCall) takes(n int) { c.need(len(c.args) == n) }

// immediate returns an argument that must be a constant integer.
func (c intrinsicCall) immediate(i int) uint64 {
	n, ok := c.f.Uint(c.arg(i))
	if t := c.argType(i); !ok || !t.IsInt() || t.IsVector() {
		ir.Refuse(c.instPos, "argument %d of this intrinsic must be a constant integer", i+1)
	}
	return n
}

// intResult returns the result's type, which must be an integer or a vector of them.
func (c intrinsicCall) intResult() ir.Type {
	c.need(c.t.IsInt())
	return c.t
}

// results returns the types of n results.
func (c intrinsicCall) results(n int) []ir.Type {
	c.need(c.t.IsAggregate() && !c.m.Aggregate(c.t).IsArray && len(c.m.Aggregate(c.t).Fields) == n)
	return c.m.Aggregate(c.t).Fields
}

// hint expands the intrinsics that only inform an optimizer.
func (c intrinsicCall) hint(base string) ir.Value {
	switch base {
	case "assume", "donothing", "sideeffect", "noalias.scope.decl", "va_end", "invariant.end", "var.annotation",
		"pseudoprobe", "fake.use", "codeview.annotation":
		return c.make(ir.Nop, ir.Void)
	case "expect", "expect.with.probability", "annotation", "ptr.annotation", "ssa.copy", "launder.invariant.group",
		"strip.invariant.group":
		return c.arg(0)
	case "arithmetic.fence":
		return c.apply(ir.Opaque, c.arg(0))
	case "invariant.start":
		c.need(c.t.IsPtr())
		return c.f.Zero(c.t)
	case "is.constant":
		c.takes(1)
		op := c.f.Op(c.args[0])
		return c.f.Bool(op == ir.Const || op == ir.WideConst)
	case "allow.runtime.check", "allow.ubsan.check", "widenable.condition":
		return c.f.Bool(true)
	case "objectsize":
		if c.immediate(1) != 0 {
			return c.f.Zero(c.intResult())
		}
		return c.f.Int(c.intResult(), -1)
	case "ubsantrap":
		return c.make(ir.Trap, ir.Void)
	}
	return ir.None
}

// paramAlign returns the logarithm of an argument's align attribute, or of a default.
func (c intrinsicCall) paramAlign(i int, otherwise uint64) uint8 {
	if align := c.sig.Params[i].Align; align != 0 {
		otherwise = uint64(align)
	}
	return uint8(ir.Log2(otherwise))
}

func (c intrinsicCall) memory(base string) ir.Value {
	switch base {
	case "memcpy":
		return c.blockAccess(ir.MemCopy, 0)
	case "memcpy.inline":
		return c.blockAccess(ir.MemCopy, ir.NoLibrary)
	case "memmove":
		return c.blockAccess(ir.MemMove, 0)
	case "memset":
		return c.blockAccess(ir.MemSet, 0)
	case "memset.inline":
		return c.blockAccess(ir.MemSet, ir.NoLibrary)
	case "lifetime.start":
		return c.make(ir.LifetimeStart, ir.Void, c.arg(len(c.args)-1))
	case "lifetime.end":
		return c.make(ir.LifetimeEnd, ir.Void, c.arg(len(c.args)-1))
	case "prefetch":
		if c.immediate(3) == 0 { // for the instruction cache
			return c.make(ir.Nop, ir.Void)
		}
		return c.emit(ir.Inst{Op: ir.Prefetch, Sub: uint8(c.immediate(2) & 3), Aux: c.immediate(1) & 1}, c.arg(0))
	case "threadlocal.address":
		c.need(c.f.Op(c.arg(0)) == ir.ThreadLocal)
		return c.arg(0)
	case "returnaddress", "frameaddress":
		if c.immediate(0) != 0 {
			ir.Refuse(c.instPos, "llvm.%s of an outer frame is not supported", base)
		}
		if base == "frameaddress" {
			return c.make(ir.FrameAddress, c.t)
		}
		return c.make(ir.ReturnAddress, c.t)
	case "ptrmask":
		c.need(c.t.IsPtr())
		// As an offset from the pointer, the result keeps what is known of the object.
		cleared := c.apply(ir.And, c.make(ir.PtrToInt, c.t.AsInt(), c.arg(0)),
			c.apply(ir.Xor, c.resize(ir.ZExt, c.t.ElemBits(), c.arg(1)), c.f.Int(c.t.AsInt(), -1)))
		return c.offset(c.arg(0), c.apply(ir.Sub, c.f.Zero(c.t.AsInt()), cleared))
	case "load.relative":
		distance := c.access(ir.Inst{Op: ir.Load, Sub: 2, Type: ir.I32}, ir.Access{}, c.offset(c.arg(0), c.arg(1)))
		return c.offset(c.arg(0), distance)
	}
	return ir.None
}

func (c intrinsicCall) offset(address, bytes ir.Value) ir.Value {
	t := c.f.Type(address)
	c.need(t.IsPtr())
	return c.emit(ir.Inst{Op: ir.PtrAdd, Type: t, Aux: 1}, address, c.resize(ir.SExt, t.ElemBits(), bytes))
}

func (c intrinsicCall) blockAccess(op ir.Op, flags ir.Flags) ir.Value {
	c.takes(4)
	c.need(c.argType(0).IsPtr())
	in, access := ir.Inst{Op: op, Sub: c.paramAlign(0, 1), Flags: flags}, ir.Access{}
	if op != ir.MemSet {
		in.Sub, access.From = min(in.Sub, c.paramAlign(1, 1)), uint8(c.argType(1).AddrSpace())
	}
	if c.immediate(3) != 0 {
		in.Flags |= ir.Volatile
	}
	return c.access(in, access, c.arg(0), c.arg(1), c.resize(ir.ZExt, c.argType(0).ElemBits(), c.arg(2)))
}
