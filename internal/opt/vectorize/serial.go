package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Where one statement needs the iteration before, it need not hold the others back. The loop is distributed within each
// vector: that statement runs one lane after another, in scalars, and the rest in vectors before and behind it.
//
//	for i := range x {                  for each vector of x {
//		s = s*s + x[i]/y[i]     =>          q := x[i:] / y[i:]
//		z[i] = sqrt(s)                      for each lane { s = s*s + q[lane]; all[lane] = s }
//	}                                       z[i:] = sqrt(all)
//	                                    }
//
// Unlike two loops, that needs no array in between, and the processor runs both parts at the same time.

// holdBack records an obstacle that serial code can get round. Where it cannot, it stops.
func (p *plan) holdBack(o *obstacle) {
	if len(p.exits)+len(p.inners) > 0 {
		panic(o)
	}
	if p.heldBack == nil {
		p.heldBack = o
	}
}

// carrySerially takes a carried value that vectors cannot compute.
func (p *plan) carrySerially(c *carried, reason Reason, remedy Remedy) {
	p.holdBack(&obstacle{at: p.At(c.next).Pos, reason: reason, remedy: remedy})
	p.carry(c, serial, c.next)
}

// isInCycleWithOthers reports whether a carried value depends on another that depends on it.
func (u usage) isInCycleWithOthers(c *carried) bool {
	reached := u.needs[c.next] &^ (1 << c.number)
	for before := uint64(0); reached != before; {
		before = reached
		for _, other := range u.carried {
			if other != c && reached>>other.number&1 != 0 {
				reached |= u.needs[other.next]
			}
		}
	}
	return reached>>c.number&1 != 0
}

// findSerialAccesses marks the pairs of accesses by which an iteration may need the one before.
func (p *plan) findSerialAccesses() {
	if len(p.exits)+len(p.inners) > 0 {
		return
	}
	u := usage{plan: p}
	for i, a := range p.accesses {
		for _, b := range p.accesses[i+1:] {
			reason := p.neighbourConflict(a, b)
			if reason == NoReason {
				continue
			}
			if u.users == nil {
				u = p.usage()
			}
			isLive := func(a *access) bool { return a.isStore || len(u.users[a.value]) > 0 }
			if isLive(a) && isLive(b) {
				a.isSerial, b.isSerial = true, true
				p.holdBack(&obstacle{at: p.At(b.source).Pos, reason: reason, accesses: p.accessPair(b.source, a.source)})
			}
		}
	}
}

// neighbourConflict returns why two accesses, in the order of the source, cannot run in even two lanes, if so.
func (p *plan) neighbourConflict(a, b *access) Reason {
	switch s := a.stream; {
	case !a.isStore && !b.isStore || s != b.stream:
	case s == nil && a.pattern == indexed && b.pattern == indexed && a.expr.Equal(b.expr):
		return IndirectConflict
	case s != nil && s.constant && s.stride != 0 && (conflict{first: a, second: b}).allowedLanes() < 2:
		return NeighbourDependence
	}
	return NoReason
}

// serialPart returns, by place in the body, which values lie on a way from one serial value to another.
// It also returns those that depend on a serial value, and those that one depends on.
func (p *plan) serialPart() (within, after, before []bool) {
	within, after, before = make([]bool, len(p.body)), make([]bool, len(p.body)), make([]bool, len(p.body))
	for at, v := range p.body {
		n := p.node(v)
		isSeed := n.carried != nil && n.carried.kind == serial || n.access != nil && n.access.isSerial
		followsSeed := slices.ContainsFunc(p.Args(v), func(arg ir.Value) bool { return !p.isInvariant(arg) && after[p.node(arg).at] })
		after[at], before[at] = isSeed || followsSeed, isSeed
	}
	for at, v := range slices.Backward(p.body) {
		within[at] = after[at] && before[at]
		for _, arg := range p.Args(v) {
			if before[at] && !p.isInvariant(arg) {
				before[p.node(arg).at] = true
			}
		}
	}
	return within, after, before
}

// screenSerialPart stops unless the serial part can run in scalars, and leaves enough to vectors to be worth pricing.
func (p *plan) screenSerialPart() {
	const leastGain, slowWork = 4, 8
	if p.heldBack == nil {
		return
	}
	p.adoptAccesses()
	within, _, _ := p.serialPart()
	inScalars, inVectors := 0, 0
	for at, v := range p.body {
		switch n := p.node(v); {
		case within[at] && !p.canRunSerially(v):
			panic(p.heldBack)
		case n.role != computed && n.access == nil || n.role == computed && !n.varies:
		case within[at]:
			inScalars++
		case p.Op(v).IsOneOf(ir.FDiv, ir.Sqrt, ir.Math) || p.Op(v).IsDivision():
			inVectors += slowWork
		case !p.Op(v).IsIntResize():
			inVectors++
		}
	}
	isForced := p.forcedWidth() > 1 || p.hint.Enable
	if inVectors == 0 || !isForced && inVectors < inScalars+leastGain {
		panic(p.heldBack)
	}
	p.maxLanes = min(p.maxLanes, MaxWidth)
	p.note("a statement that needs the iteration before, which runs lane by lane")
}

func (p *plan) canRunSerially(v ir.Value) bool {
	n := p.node(v)
	if a := n.access; a != nil {
		return a.isScatteredInSource() && p.isUnmasked(a)
	}
	return n.role == computed || n.carried != nil && n.carried.kind == serial
}

// adoptAccesses moves into the serial part the plain loads that only it uses, and the plain stores of its values.
// That spares moving each lane out of a vector, or into one.
func (p *plan) adoptAccesses() {
	within, _, _ := p.serialPart()
	isWithin := func(v ir.Value) bool { return !p.isInvariant(v) && within[p.node(v).at] }
	usedOutside := p.usedOutside(isWithin)
	for _, a := range p.accesses {
		isPlain := a.pattern == adjacent && len(a.group.all) == 1 && p.isUnmasked(a)
		if isPlain && (a.isStore && isWithin(p.Arg(a.value, 2)) || !a.isStore && !usedOutside[a.value]) {
			a.group.dissolve()
			a.isSerial = true
		}
	}
}

// usedOutside returns the values that are operands of some value of the body outside a part of it.
func (p *plan) usedOutside(isWithin func(ir.Value) bool) map[ir.Value]bool {
	used := map[ir.Value]bool{}
	for _, v := range p.body {
		for _, arg := range p.Args(v) {
			used[arg] = used[arg] || !isWithin(v)
		}
	}
	return used
}

// gatherSerialPart puts the serial part together in the body: after what it needs, and ahead of what needs it.
// checkDependences sees whether that has moved one access past another.
func (p *plan) gatherSerialPart() {
	if p.heldBack == nil {
		return
	}
	within, after, before := p.serialPart()
	var ahead, behind []ir.Value
	hasStarted := false
	for at, v := range p.body {
		n := p.node(v)
		switch {
		case within[at]:
			n.isSerial, p.serial = true, append(p.serial, v)
			hasStarted = hasStarted || n.role != incoming
			if n.access != nil {
				n.access.isSerial = true
			}
		case !after[at] && (before[at] || !hasStarted):
			ahead = append(ahead, v)
		default:
			behind = append(behind, v)
		}
	}
	p.body = slices.Concat(ahead, p.serial, behind)
	for at, v := range p.body {
		p.node(v).at = at
	}
	p.needsVector = p.usedOutside(func(v ir.Value) bool { return p.node(v).isSerial })
}

// runSerialPart writes the serial part once for each lane, and makes vectors of the values that the rest needs.
func (w *widener) runSerialPart() {
	p, first := w.p, w.p.node(w.p.serial[0]).at
	scalars := make([][]ir.Value, w.shape.Lanes())
	for lane := range scalars {
		scalars[lane] = make([]ir.Value, len(p.serial))
		operand := func(v ir.Value) ir.Value {
			switch {
			case !p.isInvariant(v) && p.node(v).isSerial:
				return scalars[lane][p.node(v).at-first]
			case p.varies(v):
				return w.Extract(w.valueOf(v), lane)
			}
			return w.valueOf(v)
		}
		for i, v := range p.serial {
			w.Pos = p.At(v).Pos
			scalars[lane][i] = w.scalar(v, lane, operand)
		}
	}
	for i, v := range p.serial {
		if p.needsVector[v] {
			w.values[first+i] = w.fromLanes(w.typeOf(p.Type(v)), 0, func(lane int) ir.Value { return scalars[lane][i] })
		}
	}
}

// scalar writes one lane of a serial value, given how to get that lane of its operands.
func (w *widener) scalar(v ir.Value, lane int, operand func(ir.Value) ir.Value) ir.Value {
	p := w.p
	switch n := p.node(v); n.role {
	case incoming:
		return w.state[n.carried.number]
	case outgoing:
		w.state[n.carried.number] = operand(p.Arg(v, 0))
		return ir.None
	case loaded:
		return w.memory(n.access, ir.Load, p.Type(v), 0, w.addressInLane(n.access, lane, operand))
	case stored:
		return w.memory(n.access, ir.Store, ir.Void, 0, w.addressInLane(n.access, lane, operand), operand(p.Arg(v, 2)))
	}
	args := slices.Clone(p.Args(v))
	for i, arg := range args {
		args[i] = operand(arg)
	}
	in := *p.At(v)
	if in.Op == ir.Select {
		in.Aux = 0 // no branch is meant
	}
	return w.Emit(in, args...)
}

func (w *widener) addressInLane(a *access, lane int, operand func(ir.Value) ir.Value) ir.Value {
	if s := a.stream; s != nil {
		return w.advance(w.address(s, a.offset), w.Int(w.p.index, int64(lane)), w.outside(s.step))
	}
	base := w.outside(a.base)
	index := w.Resize(a.indexExtension(), w.Type(base).AsInt(), operand(w.p.Arg(a.value, 0)))
	return w.PtrAdd(base, index, uint64(a.scale), 0)
}
