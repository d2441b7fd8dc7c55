package amdgpu

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// family has the accesses of one kind of memory, by the logarithm of their bytes.
type family struct {
	loads, stores [5]mach.Opcode
	signedLoads   [2]mach.Opcode
	// atomics is by words - 1, and then by ir.Update, with compareExchange last. Each is without and with a result.
	atomics     [2][compareExchange + 1][2]mach.Opcode
	least, most int64 // offsets
}

const compareExchange = ir.NumUpdates

func vectorFamily(prefix string, least int64) *family {
	f := &family{least: least, most: 4095}
	for i, size := range strings.Fields("byte short dword dwordx2 dwordx4") {
		if f.stores[i] = define(prefix + "_store_" + size); i < 2 {
			f.signedLoads[i], size = define(prefix+"_load_s"+size), "u"+size
		}
		f.loads[i] = define(prefix + "_load_" + size)
	}
	for update, name := range strings.Fields("swap add sub and - or xor smax smin umax umin - - - - inc dec cmpswap") {
		for words, suffix := range [...]string{"", "_x2"} {
			if name != "-" {
				op := define(prefix + "_atomic_" + name + suffix)
				f.atomics[words][update] = [2]mach.Opcode{op, op}
			}
		}
	}
	return f
}

var (
	globalFamily  = vectorFamily("global", -4096)
	flatFamily    = vectorFamily("flat", 0)
	scratchFamily = vectorFamily("scratch", 0)
	scalarFamily  = &family{loads: [5]mach.Opcode{2: define("s_load_dword"), define("s_load_dwordx2"), define("s_load_dwordx4")}, most: 1<<20 - 1}
	sharedFamily  = func() *family {
		f := &family{most: 1<<16 - 1}
		for i := range f.loads {
			bits := strconv.Itoa(8 << i)
			if f.stores[i] = define("ds_write_b" + bits); i < 2 {
				f.loads[i], f.signedLoads[i] = define("ds_read_u"+bits), define("ds_read_i"+bits)
			} else {
				f.loads[i] = define("ds_read_b" + bits)
			}
		}
		for update, name := range strings.Fields("wrxchg_b add_u sub_u and_b - or_b xor_b max_i min_i max_u min_u add_f - - - inc_u dec_u cmpst_b") {
			for words, bits := range [...]string{"32", "64"} {
				if name != "-" && name+bits != "add_f64" {
					f.atomics[words][update] = [2]mach.Opcode{define("ds_" + name + bits), define("ds_" + strings.Replace(name, "_", "_rtn_", 1) + bits)}
				}
			}
		}
		return f
	}()
	dsReadPair = define("ds_read2_b32")
)

func familyOf(space uint8) *family {
	switch space {
	case gpu.Generic:
		return flatFamily
	case gpu.Shared:
		return sharedFamily
	case gpu.Private:
		return scratchFamily
	}
	return globalFamily
}

// atomicOf returns the instruction for an update, or 0.
func atomicOf(access ir.Access, t ir.Type, returns bool) mach.Opcode {
	if t.Bits() < 32 {
		return 0
	} else if returns {
		return familyOf(access.Space).atomics[wordsOf(t)-1][access.Update][1]
	}
	return familyOf(access.Space).atomics[wordsOf(t)-1][access.Update][0]
}

// emitAccess emits in, with the operands that an access at an address has before and after the register of that.
func (s selector) emitAccess(in mach.Inst, f *family, address ir.Value, results, data []operand) {
	base, offset := s.PeelOffset(address, func(offset int64) bool {
		return offset >= f.least && offset <= f.most && (f != scalarFamily || offset%4 == 0)
	})
	var first operand
	var last []operand
	switch {
	case f == scalarFamily:
		first = s.inScalar(s.source(base))
	case f == globalFamily:
		first, last = s.globalAddress(base)
	case f == scratchFamily && s.Op(base) == ir.Alloca:
		in.Ref, first, last = s.Slot(base), off, []operand{off}
	case f == scratchFamily:
		// A register that is negative is out of bounds, whatever the offset.
		if !analysis.KnownBits(s.Func, base).IsNonNegative() {
			base, offset = address, 0
		}
		first, last = s.inVector(s.source(base)), []operand{off}
	case f == flatFamily && offset != 0:
		// The register alone decides which memory is meant, and the base may lie outside the object.
		first, offset = s.inVector(s.source(address)), 0
	default:
		first = s.inVector(s.source(base))
	}
	if !first.isConstant() {
		first.Role = mach.Base
	}
	in.Disp = int32(offset)
	s.emit(in, append(append(append(results, first), data...), last...)...)
}

// globalAddress returns a vector of offsets and a scalar base, or else a vector of addresses.
func (s selector) globalAddress(address ir.Value) (operand, []operand) {
	if !s.isVector(address) {
		return s.inVector(word(0)), []operand{s.inScalar(s.source(address))}
	}
	if s.Op(address) == ir.Add && s.IsNear(address) {
		if base, offsets := s.Args2(address); !s.isVector(base) && analysis.KnownBits(s.Func, offsets).ActiveBits() <= 32 {
			return s.inVector(s.lowWord(offsets)), []operand{s.inScalar(s.source(base))}
		}
	}
	return s.source(address), []operand{off}
}

// lowWord is wordOf, but does a shift again on the word alone.
func (s selector) lowWord(v ir.Value) operand {
	if n, ok := s.shiftOf(v); ok && n < 32 {
		x := s.Arg(v, 0)
		if f := s.fieldOf(x); f.steps > 0 {
			return s.shift(shl32, s.temp(true, 1), s.extractWord(f, true, 32), word(n))
		}
		return s.shift(shl32, s.temp(true, 1), s.wordOf(x, 0), word(n))
	}
	return s.wordOf(v, 0)
}

// cacheBits returns the bits that take a load or a store past the caches that its scope does not share.
func (s selector) cacheBits(in *ir.Inst) uint8 {
	access, loads := in.Access(), in.Type != ir.Void
	switch scope := access.Scope; {
	case access.Space == gpu.Shared || !in.Has(ir.Volatile) || scope.IsWithinWave():
		return 0
	case s.t.generation == gfx942:
		return [...]uint8{ir.System: firstScope | secondScope, ir.Device: secondScope, ir.Workgroup: firstScope}[scope]
	case loads && scope != ir.Workgroup:
		return firstScope
	}
	return 0
}

func (s selector) load(v ir.Value, dst operand, signed bool) {
	source, f := s.At(v), scalarFamily
	in := mach.Inst{Traits: mach.Loads}
	if dst.vector {
		f, in.Size = familyOf(source.Access().Space), s.cacheBits(source)
	}
	size := ir.Log2(4 * dst.words())
	if source.Type != ir.Tuple {
		size = ir.Log2(source.Type.Bytes())
	}
	if in.Op = f.loads[size]; signed {
		in.Op = f.signedLoads[size]
	}
	dst = dst.def()
	if f != sharedFamily {
		dst.Role = mach.EarlyDef // after a page fault the load is replayed, and needs its address again
	}
	s.emitAccess(in, f, s.Arg(v, 0), []operand{dst}, nil)
}

// split says that the results of v are the consecutive parts of a register, of some words each.
func (s selector) split(v ir.Value, whole operand, words ...int) {
	results := make([]mach.VReg, len(words))
	s.Results(v, results)
	var operands []mach.Operand
	for i, r := range results {
		if r == 0 {
			r = s.temp(whole.vector, words[i]).VReg
		}
		operands = append(operands, r.Def())
	}
	s.Emit(mach.Inst{Op: mach.Split}, append(operands, whole.Operand)...)
}

func (s selector) access(v ir.Value) {
	source, address, data := *s.At(v), s.Arg(v, 0), s.Args(v)[1:]
	if gpu.Is(s.Func, v, pairLoad) {
		both := s.temp(true, 2)
		s.emit(mach.Inst{Op: dsReadPair, Traits: mach.Loads, Disp: int32(source.Aux)}, both.def(), s.inVector(s.source(address)))
		s.split(v, both, 1, 1)
		return
	}
	access, total := source.Access(), 0
	var words []int
	for _, x := range data {
		words, total = append(words, wordsOf(s.Type(x))), total+wordsOf(s.Type(x))
	}
	if source.Op != ir.Load || access.Ordering == ir.SeqCst {
		s.release(access)
	}
	switch f := familyOf(access.Space); {
	case source.Op == ir.Load:
		s.load(v, s.result(v), false)
	case source.Type == ir.Tuple:
		whole := s.temp(s.isVector(v), total)
		s.load(v, whole, false)
		s.split(v, whole, words...)
	case source.Op == ir.AtomicRMW || source.Op == ir.CmpXchg:
		s.atomic(v, f, data)
	default:
		size := ir.Log2(len(data) * s.Type(data[0]).Bytes())
		s.emitAccess(mach.Inst{Op: f.stores[size], Traits: mach.Stores, Size: s.cacheBits(&source)}, f, address, nil, []operand{s.gather(data...)})
	}
	if source.Op != ir.Store {
		s.acquire(access)
	}
	if source.Has(ir.Volatile) && access.Ordering == ir.NotAtomic {
		s.waitForAll()
	}
}

// gather returns values in consecutive vector registers.
func (s selector) gather(values ...ir.Value) operand {
	var parts []operand
	for _, x := range values {
		parts = append(parts, s.source(x))
	}
	if len(parts) == 1 {
		return s.inVector(parts[0])
	}
	return s.join(s.temp(true, len(parts)*parts[0].words()), parts...)
}

func (s selector) atomic(v ir.Value, f *family, data []ir.Value) {
	access, t := s.At(v).Access(), s.Type(data[0])
	in := mach.Inst{Traits: mach.Loads | mach.Stores}
	var results, operands []operand
	if s.Type(v) != ir.Void {
		results = append(results, s.result(v).def())
	} else if f == sharedFamily && access.Update == ir.UpdateXchg {
		results = append(results, s.temp(true, wordsOf(t)).def())
	}
	switch {
	case s.Op(v) == ir.AtomicRMW:
		operands = []operand{s.gather(data[0])}
	case f == sharedFamily:
		access.Update, operands = compareExchange, []operand{s.gather(data[0]), s.gather(data[1])}
	default:
		access.Update, operands = compareExchange, []operand{s.gather(data[1], data[0])}
	}
	if in.Op = atomicOf(access, t, results != nil); f != sharedFamily {
		if in.Size = uint8(len(results)) * firstScope; access.Scope == ir.System {
			in.Size |= secondScope
		}
	}
	s.emitAccess(in, f, s.Arg(v, 0), results, operands)
}

// The instructions on whole caches, as AMD's memory model for each generation has them.
var (
	writeBack       = define("buffer_wbl2")
	invalidate      = define("buffer_inv")
	invalidateFirst = define("buffer_wbinvl1_vol")
	invalidateOuter = define("buffer_invl2")
)

func (s selector) waitForAll() { s.Emit(waitFor(counts{})) }

func scopeBits(scope ir.Scope) uint8 {
	if scope == ir.System {
		return firstScope | secondScope
	}
	return secondScope
}

// release makes earlier accesses visible in the scope of an access, if its ordering asks for that.
func (s selector) release(access ir.Access) {
	if !access.Ordering.Releases() || access.Scope.IsWithinWave() {
		return
	}
	if s.t.generation == gfx942 && access.Scope != ir.Workgroup {
		s.Emit(mach.Inst{Op: writeBack, Size: scopeBits(access.Scope)})
	} else if s.t.generation == gfx90a && access.Scope == ir.System {
		s.Emit(mach.Inst{Op: writeBack})
	}
	s.waitForAll()
}

// acquire keeps later accesses from stale data, if the ordering of an access asks for that.
func (s selector) acquire(access ir.Access) {
	if !access.Ordering.Acquires() || access.Scope.IsWithinWave() {
		return
	}
	s.waitForAll()
	switch {
	case access.Scope == ir.Workgroup:
	case s.t.generation == gfx942:
		s.Emit(mach.Inst{Op: invalidate, Size: scopeBits(access.Scope)})
	case s.t.generation == gfx90a && access.Scope == ir.System:
		s.Emit(mach.Inst{Op: invalidateOuter})
		fallthrough
	default:
		s.Emit(mach.Inst{Op: invalidateFirst})
	}
}
