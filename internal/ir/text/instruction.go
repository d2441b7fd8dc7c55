package text

import "github.com/weft/weft/internal/ir"

// opNamed returns the operation of an instruction that computes a value from its operands alone, or Invalid.
func opNamed(word string) ir.Op {
	switch word {
	case "getelementptr":
		return ir.PtrAdd
	case "add":
		return ir.Add
	case "sub":
		return ir.Sub
	case "mul":
		return ir.Mul
	case "udiv":
		return ir.UDiv
	case "sdiv":
		return ir.SDiv
	case "urem":
		return ir.URem
	case "srem":
		return ir.SRem
	case "shl":
		return ir.Shl
	case "lshr":
		return ir.LShr
	case "ashr":
		return ir.AShr
	case "and":
		return ir.And
	case "or":
		return ir.Or
	case "xor":
		return ir.Xor
	case "icmp":
		return ir.ICmp
	case "fcmp":
		return ir.FCmp
	case "select":
		return ir.Select
	case "freeze":
		return ir.Freeze
	case "fadd":
		return ir.FAdd
	case "fsub":
		return ir.FSub
	case "fmul":
		return ir.FMul
	case "fdiv":
		return ir.FDiv
	case "frem":
		return ir.FRem
	case "fneg":
		return ir.FNeg
	case "trunc":
		return ir.Trunc
	case "zext":
		return ir.ZExt
	case "sext":
		return ir.SExt
	case "fptrunc":
		return ir.FPTrunc
	case "fpext":
		return ir.FPExt
	case "fptoui":
		return ir.FPToUI
	case "fptosi":
		return ir.FPToSI
	case "uitofp":
		return ir.UIToFP
	case "sitofp":
		return ir.SIToFP
	case "ptrtoint", "ptrtoaddr":
		return ir.PtrToInt
	case "inttoptr":
		return ir.IntToPtr
	case "addrspacecast":
		return ir.AddrSpaceCast
	case "bitcast":
		return ir.Bitcast
	case "extractvalue":
		return ir.ExtractValue
	case "insertvalue":
		return ir.InsertValue
	case "extractelement":
		return ir.ExtractLane
	case "insertelement":
		return ir.InsertLane
	case "shufflevector":
		return ir.Shuffle
	}
	return ir.Invalid
}

// instruction reads what follows an instruction's name. It returns the value, the last instruction if there is
// none, or None for debug information.
func (p *parser) instruction() ir.Value {
	word := p.text
	if p.kind != tokWord {
		if p.kind == tokLabel || p.kind == '}' {
			p.fail("the block before this has no terminator, such as br or ret")
		}
		p.expected("an instruction")
	}
	start := p.start
	p.next()
	switch word {
	case "load":
		return p.load()
	case "store":
		return p.store()
	case "br":
		return p.branch()
	case "call":
		return p.call(ir.Call, 0)
	case "tail", "musttail", "notail":
		p.expectWord("call")
		return p.call(ir.Call, tailFlags(word))
	case "invoke":
		return p.call(ir.Invoke, 0)
	case "phi":
		return p.phi()
	case "alloca":
		return p.alloca()
	case "ret":
		return p.ret()
	case "switch":
		return p.switchCases()
	case "indirectbr":
		return p.indirectBranch()
	case "unreachable":
		return p.make(ir.Unreachable, ir.Void)
	case "resume":
		return p.make(ir.Resume, ir.Void, p.typedValue())
	case "landingpad":
		return p.landingPad()
	case "atomicrmw":
		return p.atomicRMW()
	case "cmpxchg":
		return p.cmpXchg()
	case "fence":
		return p.fence()
	case "va_arg":
		list := p.typedValue()
		p.expect(',')
		return p.make(ir.VaArg, p.valueType(), list)
	case "callbr", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret":
		ir.Refuse(ir.Pos(start+1), "the instruction %q is not supported", word)
	}
	op := opNamed(word)
	if op == ir.Invalid {
		p.seek(start)
		p.expected("an instruction")
	}
	in := ir.Inst{Op: op, Flags: p.flags(op)}
	if op == ir.ICmp || op == ir.FCmp {
		in.Sub = uint8(p.predicate(op))
	}
	return p.operation(in)
}

func tailFlags(word string) ir.Flags {
	switch word {
	case "tail":
		return ir.Tail
	case "musttail":
		return ir.Tail | ir.MustTail
	}
	return 0
}

// allowedFlags returns the flags that LLVM's instruction for op can carry.
func allowedFlags(op ir.Op) ir.Flags {
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Trunc:
		return ir.NUW | ir.NSW
	case ir.UDiv, ir.SDiv, ir.LShr, ir.AShr:
		return ir.Exact
	case ir.Or:
		return ir.Disjoint
	case ir.ZExt, ir.UIToFP:
		return ir.NonNeg
	case ir.PtrAdd:
		return ir.InBounds | ir.NUW
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FRem, ir.FNeg, ir.FCmp, ir.FPTrunc, ir.FPExt, ir.Select, ir.Phi, ir.Call:
		return ir.FastMath
	}
	return 0
}

func (p *parser) flags(op ir.Op) (flags ir.Flags) {
	for ; ; p.next() {
		var flag ir.Flags
		switch p.text {
		case "nuw":
			flag = ir.NUW
		case "nsw":
			flag = ir.NSW
		case "exact":
			flag = ir.Exact
		case "disjoint":
			flag = ir.Disjoint
		case "nneg":
			flag = ir.NonNeg
		case "inbounds":
			flag = ir.InBounds
		case "fast":
			flag = ir.FastMath
		case "reassoc":
			flag = ir.Reassoc
		case "nnan":
			flag = ir.NoNaNs
		case "ninf":
			flag = ir.NoInfs
		case "nsz":
			flag = ir.NoSignedZeros
		case "arcp":
			flag = ir.AllowRecip
		case "contract":
			flag = ir.Contract
		case "afn":
			flag = ir.ApproxFunc
		case "nusw", "samesign":
		default:
			return flags
		}
		if flag&^allowedFlags(op) != 0 {
			p.fail("this instruction cannot be %q", p.text)
		}
		flags |= flag
	}
}

var intPreds = [...]ir.Pred{ir.EQ, ir.NE, ir.ULT, ir.SLT, ir.SGT, ir.UGT, ir.ULE, ir.UGE, ir.SLE, ir.SGE}

func predNamed(op ir.Op, word string) (ir.Pred, bool) {
	if op == ir.ICmp {
		for _, pred := range intPreds {
			if pred.String() == word {
				return pred, true
			}
		}
		return 0, false
	}
	for pred := range ir.FTrue + 1 {
		if pred.String() == word {
			return pred, true
		}
	}
	return 0, false
}

func (p *parser) predicate(op ir.Op) ir.Pred {
	pred, ok := predNamed(op, p.text)
	if !ok {
		p.expected("a predicate of " + op.String())
	}
	p.next()
	return pred
}

// nextValue reads a comma, a type and a value.
func (p *parser) nextValue() ir.Value {
	p.expect(',')
	return p.typedValue()
}

// operation reads the operands of an instruction that opNamed knows. The verifier checks their types.
func (p *parser) operation(in ir.Inst) ir.Value {
	if in.Op == ir.PtrAdd {
		return p.elementAddress(in.Flags)
	}
	x := p.typedValue()
	switch in.Type = p.f.Type(x); in.Op {
	case ir.FNeg, ir.Freeze:
		return p.emit(in, x)
	case ir.Select:
		y, z := p.nextValue(), p.nextValue()
		in.Type = p.f.Type(y)
		return p.emit(in, x, y, z)
	case ir.ExtractLane:
		in.Type = in.Type.Elem()
		return p.emit(in, p.vectorOperand(x), p.nextValue())
	case ir.InsertLane:
		return p.emit(in, x, p.nextValue(), p.nextValue())
	case ir.Shuffle:
		return p.shuffle(p.vectorOperand(x), p.nextValue())
	case ir.ExtractValue:
		for ok := true; ok; ok = p.hasIndex() {
			x = p.extractMember(x, p.memberIndex(p.f.Type(x)))
		}
		return x
	case ir.InsertValue:
		return p.insertMember(x, p.nextValue())
	}
	if in.Op.IsCast() {
		p.expectWord("to")
		in.Type = p.valueType()
		return p.cast(in, x)
	}
	p.expect(',')
	return p.binary(in, x, p.value(in.Type))
}

func (p *parser) vectorOperand(x ir.Value) ir.Value {
	if t := p.f.Type(x); !t.IsVector() {
		ir.Refuse(p.instPos, "expected a vector operand, found %s", p.typeName(t))
	}
	return x
}

func (p *parser) binary(in ir.Inst, x, y ir.Value) ir.Value {
	if in.Type = p.f.Type(x); in.Type.IsAggregate() {
		ir.Refuse(p.instPos, "%s does not apply to type %s", in.Op, p.typeName(in.Type))
	}
	if in.Op == ir.ICmp || in.Op == ir.FCmp {
		in.Type = in.Type.AsBool()
	}
	return p.emit(in, x, y)
}

func (p *parser) cast(in ir.Inst, x ir.Value) ir.Value {
	switch from := p.f.Type(x); {
	case in.Op == ir.Bitcast && from == in.Type:
		return x
	case in.Op == ir.Bitcast && (from.IsPtr() != in.Type.IsPtr() || from.IsPtr() && from.Elem() != in.Type.Elem()):
		ir.Refuse(p.instPos, "bitcast cannot convert %s to %s", p.typeName(from), p.typeName(in.Type))
	case in.Op == ir.AddrSpaceCast:
		in.Aux = uint64(from.AddrSpace())<<32 | uint64(in.Type.AddrSpace())
	}
	return p.emit(in, x)
}

func (p *parser) hasIndex() bool { return p.kind == ',' && isDigit(p.peek()) }

func (p *parser) memberIndex(t ir.Type) uint64 {
	p.expect(',')
	pos, i := p.pos(), p.unsigned()
	if !t.IsAggregate() || i >= p.m.Aggregate(t).Len {
		ir.Refuse(pos, "type %s has no member %d", p.typeName(t), i)
	}
	return i
}

func (p *parser) extractMember(x ir.Value, i uint64) ir.Value {
	t, _ := p.m.Aggregate(p.f.Type(x)).Member(i)
	return p.emit(ir.Inst{Op: ir.ExtractValue, Type: t, Aux: i}, x)
}

// insertMember reads the indices of an insertvalue. It recurses no deeper than the type nests.
func (p *parser) insertMember(x, member ir.Value) ir.Value {
	i := p.memberIndex(p.f.Type(x))
	if p.hasIndex() {
		member = p.insertMember(p.extractMember(x, i), member)
	}
	return p.emit(ir.Inst{Op: ir.InsertValue, Type: p.f.Type(x), Aux: i}, x, member)
}

func (p *parser) shuffle(x, y ir.Value) ir.Value {
	p.expect(',')
	pos, from, t := p.pos(), p.f.Type(x), p.valueType()
	if !t.IsVector() || t.Elem() != ir.I32 || t.IsScalable() != from.IsScalable() || p.f.Type(y) != from {
		ir.Refuse(pos, "shufflevector takes two vectors of one type and a constant vector of i32")
	}
	result := from.WithLanes(t.Lanes())
	if t.IsScalable() {
		return p.scalableShuffle(pos, result, x, p.constantOf(t))
	}
	mask := p.constantOf(t)
	p.mask = p.mask[:0]
	for i := range t.Lanes() {
		lane := p.f.ConstLane(mask, i)
		switch n, ok := p.f.Uint(lane); {
		case p.f.Op(lane) == ir.Undef:
			p.mask = append(p.mask, -1)
		case !ok || n >= uint64(2*from.Lanes()):
			ir.Refuse(pos, "a lane of the mask is not a number below %d", 2*from.Lanes())
		default:
			p.mask = append(p.mask, int32(n))
		}
	}
	return p.emit(ir.Inst{Op: ir.Shuffle, Type: result, Aux: p.f.AddList(p.mask)}, x, y)
}

func (p *parser) scalableShuffle(pos ir.Pos, t ir.Type, x, mask ir.Value) ir.Value {
	switch {
	case p.f.Op(mask) == ir.Undef:
		return p.f.Undef(t)
	case !p.f.IsZero(mask):
		ir.Refuse(pos, "the mask of a scalable shuffle must be zeroinitializer or poison")
	case p.f.Op(x) == ir.InsertLane && p.f.IsZero(p.f.Arg(x, 2)) && p.f.Type(p.f.Arg(x, 1)) == t.Elem():
		return p.splat(t, p.f.Arg(x, 1))
	}
	return p.splat(t, p.make(ir.ExtractLane, t.Elem(), x, p.f.Zero(ir.I32)))
}

func (p *parser) branch() ir.Value {
	if p.text == "label" {
		p.successor()
		return p.make(ir.Br, ir.Void)
	}
	p.expectType(ir.I1)
	cond := p.value(ir.I1)
	p.expect(',')
	p.successor()
	p.expect(',')
	p.successor()
	return p.make(ir.CondBr, ir.Void, cond)
}

func (p *parser) ret() ir.Value {
	pos, t := p.pos(), p.anyType()
	if want := p.f.Sig.Result(); t != want {
		ir.Refuse(pos, "the function returns %s, not %s", p.typeName(want), p.typeName(t))
	}
	if t == ir.Void {
		return p.make(ir.Ret, ir.Void)
	}
	return p.make(ir.Ret, ir.Void, p.value(t))
}

func (p *parser) switchCases() ir.Value {
	x, mark := p.typedValue(), len(p.stack)
	p.expect(',')
	p.successor()
	p.expect('[')
	for p.stack = append(p.stack, x); !p.accept(']'); p.successor() {
		c := p.member(p.f.Type(x))
		p.stack = append(p.stack, c)
		p.expect(',')
	}
	return p.emitStack(ir.Inst{Op: ir.Switch}, mark)
}

// emitStack emits an instruction whose operands are on the stack from mark on, and drops them.
func (p *parser) emitStack(in ir.Inst, mark int) ir.Value {
	v := p.emit(in, p.stack[mark:]...)
	p.stack = p.stack[:mark]
	return v
}

func (p *parser) indirectBranch() ir.Value {
	address := p.typedValue()
	p.expect(',')
	p.expect('[')
	for n := 0; p.more(n, ']'); n++ {
		p.successor()
	}
	return p.make(ir.IndirectBr, ir.Void, address)
}

func (p *parser) landingPad() ir.Value {
	in, mark := ir.Inst{Op: ir.LandingPad, Type: p.valueType()}, len(p.stack)
	if p.acceptWord("cleanup") {
		in.Sub = 1
	}
	for p.text == "catch" || p.text == "filter" {
		filter, pos := p.text == "filter", p.pos()
		p.next()
		clause := p.typedValue()
		if t := p.f.Type(clause); !p.f.Op(clause).IsConst() || filter != t.IsAggregate() {
			ir.Refuse(pos, "catch takes a global or null, and filter a constant array of them")
		}
		p.stack = append(p.stack, clause)
	}
	return p.emitStack(in, mark)
}
