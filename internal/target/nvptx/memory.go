package nvptx

import (
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// space is a state space.
type space uint8

const (
	genericSpace space = iota
	globalSpace
	sharedSpace
	constSpace
	localSpace
	paramSpace
	unchangingSpace
)

var spaceNames = [...]string{"", ".global", ".shared", ".const", ".local", ".param", ".global.nc"}

var spaces = map[int]space{
	gpu.Global: globalSpace, gpu.Shared: sharedSpace, gpu.Constant: constSpace, gpu.Private: localSpace,
	gpu.Unchanging: unchangingSpace, gpu.Parameter: paramSpace,
}

func spaceOf(number int) space { return spaces[number] }

// isUncontended reports whether no other thread can write a space, so that accesses there need no order.
func (s space) isUncontended() bool { return s == constSpace || s == localSpace }

// homeOf returns the space that a variable is defined in.
func homeOf(g *ir.Global) space {
	if !gpu.IsSpace(g.AddrSpace) || g.AddrSpace == gpu.Private || g.TLS != ir.NotThreadLocal {
		ir.Refuse(g.Pos, "@%s must be in global, shared or constant memory, and not thread-local", g.Name)
	}
	return max(globalSpace, spaceOf(g.AddrSpace))
}

// qualifiers are an instruction's space, in 3 bits, its semantics, in 3, and its scope.
type qualifiers uint16

const (
	volatile qualifiers = (iota + 1) << 3
	relaxed
	acquire
	release
	acquireRelease
)

const (
	blockScope qualifiers = (iota + 1) << 6
	deviceScope
	systemScope
)

func qualify(s space) qualifiers { return qualifiers(s) }

func (q qualifiers) space() space { return space(q & 7) }

func (q qualifiers) String() string {
	semantics := [...]string{"", ".volatile", ".relaxed", ".acquire", ".release", ".acq_rel"}[q>>3&7]
	return semantics + [...]string{"", ".cta", ".gpu", ".sys"}[q>>6] + spaceNames[q.space()]
}

var scopes = [...]qualifiers{ir.System: systemScope, ir.Device: deviceScope, ir.Workgroup: blockScope, ir.Wave: blockScope, ir.SingleThread: blockScope}

// qualifiersOf returns those of an access. NVIDIA's ABI for atomics puts a fence.sc before a sequentially consistent
// one. That fence releases, so the access itself need only acquire what it reads.
func qualifiersOf(in *ir.Inst) qualifiers {
	access := in.Access()
	home := spaceOf(int(access.Space))
	q := qualify(home)
	switch order := access.Ordering; {
	case home.isUncontended():
		return q
	case order == ir.NotAtomic && in.Has(ir.Volatile):
		return q | volatile
	case order == ir.NotAtomic:
		return q
	case !order.Synchronizes() || order == ir.SeqCst && in.Op == ir.Store:
		q |= relaxed
	case order == ir.Acquire || order == ir.SeqCst || in.Op == ir.Load:
		q |= acquire
	case order == ir.Release || in.Op == ir.Store:
		q |= release
	default:
		q |= acquireRelease
	}
	return q | scopes[access.Scope]
}

// updates has the name of each atomic update that PTX has, and the family of its integer kind.
var updates = [...]struct {
	name   string
	family kind
}{
	ir.UpdateXchg: {"exch", b8}, ir.UpdateAdd: {"add", u8}, ir.UpdateSub: {"add", u8}, ir.UpdateAnd: {"and", b8}, ir.UpdateOr: {"or", b8},
	ir.UpdateXor: {"xor", b8}, ir.UpdateSMax: {"max", s8}, ir.UpdateSMin: {"min", s8}, ir.UpdateUMax: {"max", u8}, ir.UpdateUMin: {"min", u8},
	ir.UpdateFAdd: {name: "add"}, ir.UpdateIncWrap: {"inc", u8}, ir.UpdateDecWrap: {"dec", u8},
}

func hasUpdate(u ir.Update, t ir.Type) bool {
	switch u {
	case ir.UpdateFAdd:
		return isComputed(t)
	case ir.UpdateIncWrap, ir.UpdateDecWrap:
		return t == ir.I32
	}
	return updates[u].name != "" && t.Bits() >= 32
}

func (s selector) fence(access ir.Access) {
	in := mach.Inst{Op: fenceAcqRel, Form: uint16(scopes[access.Scope])}
	if access.Ordering == ir.SeqCst {
		in.Op = fenceSC
	}
	if access.Scope != ir.SingleThread {
		s.Emit(in)
	}
}

func (s selector) access(v ir.Value) {
	source, data := *s.At(v), s.Args(v)[1:]
	if source.Access().Ordering == ir.SeqCst && !spaceOf(int(source.Access().Space)).isUncontended() {
		s.fence(source.Access())
	}
	if source.Op == ir.Load {
		s.load(v, sized(b8, source.Type), s.Result(v))
		return
	}
	t := s.Type(data[0])
	in := mach.Inst{Op: st, Size: uint8(sized(b8, t)), Traits: mach.Stores}
	var operands []mach.Operand
	switch update := source.Access().Update; {
	case source.Op == ir.AtomicRMW || source.Op == ir.CmpXchg:
		in.Op, in.Traits, operands = atomCAS, mach.Loads|mach.Stores, []mach.Operand{s.resultOr(v, t).Def()}
		if source.Op == ir.AtomicRMW {
			in.Op, in.Cond = atom, uint8(update)
			if update != ir.UpdateXchg {
				in.Size = uint8(kindOf(updates[update].family, t))
			}
		}
		if in.Op == atom && update == ir.UpdateSub {
			operands, data = append(operands, s.compute(typed(neg, kindOf(s8, t)), s.Temp(t), data[0]).Use()), nil
		}
	case source.Type == ir.Tuple:
		lanes := make([]mach.VReg, len(data))
		s.Results(v, lanes)
		for _, lane := range lanes {
			if lane == 0 {
				lane = s.Temp(t)
			}
			operands = append(operands, lane.Def())
		}
		in.Op, in.Traits, data = ld, mach.Loads, nil
	}
	for _, x := range data {
		operands = append(operands, s.operand(&in, x))
	}
	s.emitAccess(v, in, operands)
}

// resultOr returns the register of v, or a new one of type t if it has no value.
func (s selector) resultOr(v ir.Value, t ir.Type) mach.VReg {
	if s.Type(v) == ir.Void {
		return s.Temp(t)
	}
	return s.Result(v)
}

// load extends as its kind says, if dst is wider.
func (s selector) load(v ir.Value, k kind, dst mach.VReg) {
	s.emitAccess(v, mach.Inst{Op: ld, Size: uint8(k), Traits: mach.Loads}, []mach.Operand{dst.Def()})
}

func (s selector) emitAccess(v ir.Value, in mach.Inst, operands []mach.Operand) {
	q := qualifiersOf(s.At(v))
	base, offset := s.PeelOffset(s.Arg(v, 0), func(offset int64) bool { return offset >= math.MinInt32 && offset <= math.MaxInt32 })
	in.Form, in.Disp = uint16(q), int32(offset)
	if named := s.named(base); named != ir.None && q.space() != genericSpace {
		in.Ref, _ = s.variable(named)
	} else {
		operands = append(operands, mach.Operand{VReg: s.Reg(base), Role: mach.Base})
	}
	s.Emit(in, operands...)
}

// named returns the variable or the slot that an address in a specific space is the start of, or None.
func (s selector) named(address ir.Value) ir.Value {
	if s.Op(address) != ir.AddrSpaceCast {
		if g := s.GlobalOf(address); g != nil && g.AddrSpace != gpu.Generic {
			return address
		}
		return ir.None
	}
	x := s.Arg(address, 0)
	_, to := s.At(address).Spaces()
	if g := s.GlobalOf(x); to == gpu.Private && s.Op(x) == ir.Alloca || to == gpu.Global && g != nil && g.Kind == ir.Variable {
		return x
	}
	return ir.None
}

// variable returns the name of an Alloca or a Symbol, and its space. That of a function is generic.
func (s selector) variable(v ir.Value) (mach.Ref, space) {
	if s.Op(v) == ir.Alloca {
		return s.Slot(v), localSpace
	}
	ref, _ := s.SymbolRef(v)
	if g := s.GlobalOf(v); g.Kind == ir.Variable {
		return ref, homeOf(g)
	}
	return ref, genericSpace
}

// castSpace converts in 64 bits, though the layout may give shared, constant and local addresses only 32.
func (s selector) castSpace(v ir.Value) {
	x, dst := s.Arg(v, 0), s.Result(v)
	from, to := s.At(v).Spaces()
	if named := s.named(v); named != ir.None {
		in := typed(mov, bitsOf(s.Type(v)))
		in.Ref, _ = s.variable(named)
		s.Emit(in, dst.Def())
		return
	}
	in, address, long := mach.Inst{Op: cvta, Size: uint8(u64), Form: uint16(qualify(spaceOf(from + to)))}, s.Reg(x), dst
	if from == gpu.Generic {
		in.Op = cvtaTo
	}
	if s.Type(x) == ir.I32 {
		address = s.convert(cvt, u64, u32, s.TempIn(longs), address)
	}
	if s.Type(v) == ir.I32 {
		long = s.TempIn(longs)
	}
	if s.Emit(in, long.Def(), address.Use()); long != dst {
		s.convert(cvt, u32, u64, dst, long)
	}
}
