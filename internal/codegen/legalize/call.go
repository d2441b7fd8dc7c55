package legalize

import "github.com/weft/weft/internal/ir"

// Parameters, arguments and results become lists of held parts, which the target then assigns to registers.
// Results that do not fit in registers go through memory:
//
//	{ i64, i64, i64, i64, i64 } f(i128 x)    =>    void f(i64 sret area, i64 x.low, i64 x.high)

// callPlan is what calls, parameters and returns share.
type callPlan struct {
	own        *ir.Signature // the function's as the source has it, if it had to be split
	resultArea ir.Value      // the hidden parameter that takes results too large for registers
	invokes    map[ir.Block]splitCall
}

// splitCall is a call whose results are yet to be put together. For an Invoke that happens in its normal successor.
type splitCall struct {
	call  ir.Value
	area  ir.Value // that takes the results, or None if registers do
	whole ir.Value // stands for the result until then
	form  form
}

func (p *callPlan) reset() {
	p.own, p.resultArea = nil, ir.None
	clear(p.invokes)
}

// isSoft reports whether floats and vectors travel as integers.
func (l *Legalizer) isSoft(sig *ir.Signature) bool {
	return sig.Conv == ir.ConvSoft || sig.Variadic && l.target.Info().SoftVariadics
}

func (l *Legalizer) formOf(sig *ir.Signature, slot *ir.Slot) form {
	fm := form{inCall: true, soft: l.isSoft(sig)}
	if slot.Attrs&ir.ZeroExt != 0 {
		fm.extension = ir.ZExt
	} else if slot.Attrs&ir.SignExt != 0 {
		fm.extension = ir.SExt
	}
	return fm
}

// isLowered reports whether each slot is one held part. A pointer may stay one, and stands for its integer.
func (l *Legalizer) isLowered(sig *ir.Signature) bool {
	for _, slots := range [...][]ir.Slot{sig.Params, sig.Results} {
		for i := range slots {
			if t := slots[i].Type; !l.travelsWhole(t) || needsSoftening(t) && l.isSoft(sig) {
				return false
			}
		}
	}
	return true
}

func (l *Legalizer) travelsWhole(t ir.Type) bool {
	if !t.IsVector() {
		return t.IsPtr() || l.holds(t)
	}
	fm := form{inCall: true}
	return !t.IsPtr() && fm.shapeOf(l, t) == held && fm.carrierOf(l, t) == t
}

// appendParts appends the slots that a source slot becomes.
func (l *Legalizer) appendParts(parts []ir.Slot, slot *ir.Slot, fm form) []ir.Slot {
	first := len(parts)
	l.assemble(erased(slot.Type), fm, 0, func(t ir.Type, offset uint64) ir.Value {
		part := *slot
		part.Type, part.Whole, part.Part, part.Offset = t, slot.Type, len(parts)-first, offset
		parts = append(parts, part)
		return l.Undef(t)
	})
	for i := first; i < len(parts); i++ {
		parts[i].Parts = len(parts) - first
	}
	return parts
}

// lowerSignature splits the slots, and reports whether the results go through memory.
func (l *Legalizer) lowerSignature(sig *ir.Signature) (lowered *ir.Signature, inMemory bool) {
	lowered = &ir.Signature{Conv: sig.Conv, Attrs: sig.Attrs, Variadic: sig.Variadic}
	for i := range sig.Results {
		lowered.Results = l.appendParts(lowered.Results, &sig.Results[i], l.formOf(sig, &sig.Results[i]))
	}
	inMemory = !l.target.ReturnsInRegisters(lowered.Results)
	if inMemory {
		lowered.Results, lowered.Fixed = nil, 1
		lowered.Params = append(lowered.Params, ir.Slot{Type: l.pointer, Attrs: ir.StructRet, Pointee: sig.Result()})
	}
	for i := range sig.Params {
		lowered.Params = l.appendParts(lowered.Params, &sig.Params[i], l.formOf(sig, &sig.Params[i]))
		if i < sig.Fixed {
			lowered.Fixed = len(lowered.Params)
		}
	}
	return lowered, inMemory
}

// splitParams gives the function a parameter for each part, if its signature needs that.
func (l *Legalizer) splitParams() {
	if l.Sig == nil {
		return
	}
	if len(l.Params) > 0 {
		l.Pos = l.At(l.Params[0]).Pos
	}
	if l.isLowered(l.Sig) {
		return
	}
	own, params := l.Sig, l.Params
	sig, inMemory := l.lowerSignature(own)
	l.callPlan.own, l.Sig, l.Params = own, sig, nil
	if inMemory {
		l.callPlan.resultArea = l.NewParam(l.pointer)
	}
	newParam := func(t ir.Type, _ uint64) ir.Value { return l.NewParam(t) }
	for i, v := range params {
		l.Pos = l.At(v).Pos
		l.Replace(v, l.assemble(l.Type(v), l.formOf(own, &own.Params[i]), 0, newParam))
	}
}

func (l *Legalizer) splitReturn(v ir.Value) ir.Value {
	switch plan := &l.callPlan; {
	case plan.resultArea != ir.None:
		l.Store(plan.resultArea, l.Arg(v, 0), 1)
		l.SetArgs(v)
	case plan.own != nil && len(plan.own.Results) > 0:
		l.SetArgs(v, l.flatten(nil, l.Arg(v, 0), l.formOf(plan.own, &plan.own.Results[0]))...)
	}
	return l.append(v)
}

func (l *Legalizer) lowerCall(v ir.Value) ir.Value {
	l.refuseIntrinsic(v)
	in, source := *l.At(v), l.Signature(v)
	sig, inMemory := l.lowerSignature(source)
	args, area := []ir.Value{l.Arg(v, 0)}, ir.None
	if inMemory {
		area = l.slotFor(in.Type)
		args = append(args, area)
		in.Flags &^= ir.Tail | ir.KnownEffects | ir.ReadsMemory // it now writes to this frame
	}
	for i, arg := range l.Args(v)[1:] {
		args = l.flatten(args, arg, l.formOf(source, &source.Params[i]))
	}
	t := in.Type
	in.Type, in.Aux = sig.Result(), l.AddSignature(sig)
	call := l.Emit(in, args...)
	if t == ir.Void {
		return call
	}
	split := splitCall{call, area, l.unplaced(ir.Copy, 0, t, l.Undef(t)), l.formOf(source, &source.Results[0])}
	if in.Op == ir.Call {
		return l.receive(split)
	}
	if l.callPlan.invokes == nil {
		l.callPlan.invokes = map[ir.Block]splitCall{}
	}
	l.callPlan.invokes[l.Succ(l.Block, 0)] = split
	return split.whole
}

// finishInvoke puts together the results of the Invoke that leads to b, if one does. Only that one leads there.
func (l *Legalizer) finishInvoke(b ir.Block) {
	if split, ok := l.callPlan.invokes[b]; ok {
		l.Pos = l.At(split.call).Pos
		l.Replace(split.whole, l.receive(split))
	}
}

func (l *Legalizer) receive(split splitCall) ir.Value {
	if split.area != ir.None {
		return l.Load(l.Type(split.whole), split.area, 1)
	}
	return l.results(l.Type(split.whole), split.form, split.call)
}

// results returns the value of type t whose parts an instruction gives.
func (l *Legalizer) results(t ir.Type, fm form, from ir.Value) ir.Value {
	parts := []ir.Value{from}
	if l.Type(from) == ir.Tuple {
		parts = parts[:0]
		for i, slot := range l.appendParts(nil, &ir.Slot{Type: t}, fm) {
			parts = append(parts, l.appendResult(slot.Type, from, i))
		}
	}
	return l.assemble(t, fm, 0, func(ir.Type, uint64) ir.Value {
		part := parts[0]
		parts = parts[1:]
		return part
	})
}

// appendResult places result i of a Tuple. Selection needs all of them to follow it at once.
func (l *Legalizer) appendResult(t ir.Type, tuple ir.Value, i int) ir.Value {
	return l.append(l.New(ir.Inst{Op: ir.Result, Type: t, Pos: l.Pos, Aux: uint64(i)}, tuple))
}

func (l *Legalizer) refuseIntrinsic(call ir.Value) {
	if g := l.Callee(call); g != nil && g.IsIntrinsic() {
		ir.Refuse(l.Pos, "the intrinsic %s is not supported on this target", g.Name)
	}
}
