package mach

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Selection is the state of instruction selection, and the calls with which a target emits code.
//
// It walks the blocks and their instructions backward, so every use is seen before its definition. An
// instruction is selected only if it has an effect or some user asked for its register; one that all users
// folded costs nothing.
type Selection struct {
	*ir.Func
	Out *Func
	// Block and Root are what is being selected.
	Block ir.Block
	Root  ir.Value
	// Optimize is false at -O0.
	Optimize bool

	index   int // of Root in its block
	uses    []int32
	regs    []VReg
	epochs  []int32 // how many writes come before each instruction in its block
	done    []bool  // instructions that a user emitted in full, effects and all
	slots   []Ref   // of each Alloca
	aliases []VReg
	code    []*Inst // the block so far, reversed but for the code of Root
	pos     ir.Pos
	hoistTo []ir.Block
	shared  map[placedConst]VReg
	waiting []ir.Value // by VReg: the constant that is yet to be put in it
	hoisted [][]VReg   // by block: the constants of the loops that it leads to
	spare   []*Inst
	calls   callState

	linearizer Linearizer // the target, if it is one
}

type placedConst struct {
	value ir.Value
	block ir.Block
}

// Run selects out.IR into out, whose blocks and Order are set up. hoistTo gives for each block the one that
// computes its shared constants: a dominator outside its loops, or itself.
func (s *Selection) Run(out *Func, hoistTo []ir.Block) {
	s.Func, s.Out, s.hoistTo = out.IR, out, hoistTo
	s.linearizer, _ = out.Target.(Linearizer)
	n := len(s.Insts)
	s.uses = s.CountUses(s.uses)
	s.regs, s.epochs, s.done, s.slots = ir.Resize(s.regs, n), ir.Resize(s.epochs, n), ir.Resize(s.done, n), ir.Resize(s.slots, n)
	s.aliases, s.waiting = append(s.aliases[:0], 0), append(s.waiting[:0], ir.None)
	s.hoisted = slices.Grow(s.hoisted[:0], len(s.Blocks))[:len(s.Blocks)]
	if s.shared == nil {
		s.shared = map[placedConst]VReg{}
	}
	clear(s.shared)
	s.calls.reset()
	for _, b := range out.Order {
		s.hoisted[b] = s.hoisted[b][:0]
		s.declarePhis(b)
	}
	for _, b := range slices.Backward(out.Order) {
		s.selectBlock(b)
	}
	s.resolveAliases()
	s.findHomes()
}

func (s *Selection) declarePhis(b ir.Block) {
	block := &s.Out.Blocks[b]
	for _, v := range s.Phis(b) {
		block.Phis = append(block.Phis, Phi{Def: s.Result(v), Args: s.Out.NewVRegList(len(block.Preds)), Pos: s.At(v).Pos})
	}
}

func (s *Selection) selectBlock(b ir.Block) {
	s.Block, s.code = b, s.code[:0]
	insts, epoch := s.Blocks[b].Insts, int32(0)
	for _, v := range insts {
		s.epochs[v] = epoch
		if s.At(v).Writes() {
			epoch++
		}
	}
	s.feedPhis(b)
	ending := 0
	for i := len(insts) - 1; i >= len(s.Out.Blocks[b].Phis); i-- {
		v := insts[i]
		if in := s.At(v); !s.done[v] && (s.regs[v] != 0 || in.HasEffect()) {
			start := len(s.code)
			s.Root, s.index, s.pos = v, i, in.Pos
			s.selectInst(v)
			slices.Reverse(s.code[start:])
		}
		if i == len(insts)-1 {
			ending = len(s.code)
		}
	}
	if b == ir.Entry {
		start := len(s.code)
		s.Root, s.pos = ir.None, 0
		s.Out.Target.Enter(s)
		slices.Reverse(s.code[start:])
	}
	s.finishBlock(b, ending)
}

func (s *Selection) selectInst(v ir.Value) {
	switch s.Op(v) {
	case ir.Copy, ir.Freeze:
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case ir.Opaque:
		s.Emit(Inst{Op: Copy}, s.Result(v).Def(), s.Reg(s.Arg(v, 0)).Use())
	case ir.Barrier:
		for _, arg := range s.Args(v) {
			s.Emit(Inst{Op: Keep}, s.Reg(arg).Use())
		}
	case ir.Br:
		s.Emit(Inst{Op: Jump})
	case ir.Result:
		s.Result(s.Arg(v, 0)) // asks for the tuple, whose code defines every result
	case ir.Nop, ir.LifetimeStart, ir.LifetimeEnd:
	case ir.Unreachable:
		if !s.followsDeadEnd() {
			s.Out.Target.Select(s, v)
		}
	default:
		start := len(s.code)
		s.Out.Target.Select(s, v)
		if s.staysApart(v) && len(s.code) > start {
			s.Last().Traits |= StaysApart
		}
	}
}

// followsDeadEnd reports whether the end of the block comes after a trap or a call that does not return, and so needs
// no trap of its own.
func (s *Selection) followsDeadEnd() bool {
	if !s.Optimize || s.Out.Target.Info().NoOperatingSystem {
		return false
	}
	before := s.BeforeRoot()
	return s.Op(before) == ir.Trap || s.Op(before) == ir.Call && s.Signature(before).Attrs&ir.NoReturn != 0
}

func (s *Selection) staysApart(v ir.Value) bool {
	switch s.Op(v) {
	case ir.Trap, ir.DebugTrap:
		return true
	case ir.Call, ir.Invoke:
		return s.Signature(v).Attrs&ir.NoMerge != 0
	}
	return false
}

// feedPhis asks for the values that b hands to its successors.
func (s *Selection) feedPhis(b ir.Block) {
	for _, edge := range s.Blocks[b].Succs {
		for i, phi := range s.Out.Blocks[edge.Block].Phis {
			s.pos = phi.Pos
			phi.Args[edge.Index] = s.phiArg(s.Arg(s.Blocks[edge.Block].Insts[i], int(edge.Index)))
		}
	}
}

// phiArg leaves a constant that takes one instruction to the allocator, which knows the edge's registers.
func (s *Selection) phiArg(v ir.Value) VReg {
	switch {
	case s.Op(v) == ir.Undef:
		return 0
	case !s.isMaterialized(v):
		return s.Result(v)
	}
	r, start := s.Temp(s.Type(v)), len(s.code)
	s.materialize(r, v)
	s.code = s.code[:start]
	if s.Out.VRegs[r].Remat == nil {
		s.waiting[r] = v
		s.hoisted[s.Block] = append(s.hoisted[s.Block], r)
	}
	return r
}

// finishBlock turns the block's code forward. It puts each shared constant before its first use, and those
// that later blocks use before the last instructions, which are the terminator's.
func (s *Selection) finishBlock(b ir.Block, ending int) {
	reversed := s.code
	s.code, s.spare = s.spare[:0], reversed
	for i, in := range slices.Backward(reversed) {
		if i == ending-1 {
			s.settleHoisted(b)
		}
		for _, o := range in.Operands {
			if o.VReg != 0 && !o.IsDef() {
				s.pos = in.Pos
				s.settle(s.resolve(o.VReg))
			}
		}
		s.code = append(s.code, in)
	}
	if ending == 0 {
		s.settleHoisted(b)
	}
	s.Out.Blocks[b].Insts = append(s.Out.Blocks[b].Insts, s.code...)
}

func (s *Selection) settleHoisted(b ir.Block) {
	s.pos = 0
	for _, r := range s.hoisted[b] {
		s.settle(r)
	}
}

// settle emits the constant that r waits for, unless another block is to.
func (s *Selection) settle(r VReg) {
	v := s.waiting[r]
	if v == ir.None {
		return
	}
	if home := s.hoistTo[s.Block]; home == s.Block || s.shared[placedConst{v, home}] != r {
		s.waiting[r] = ir.None
		s.materialize(r, v)
	}
}

func (s *Selection) materialize(r VReg, v ir.Value) {
	start := len(s.code)
	if s.Op(v) == ir.Undef {
		s.Emit(Inst{Op: Define}, r.Def())
	} else {
		s.Out.Target.Materialize(s, r, v)
	}
	if len(s.code) == start+1 && !slices.ContainsFunc(s.code[start].Operands[1:], func(o Operand) bool { return o.VReg != 0 }) {
		s.Out.VRegs[r].Remat = s.code[start]
	}
}

func (s *Selection) isMaterialized(v ir.Value) bool {
	op := s.Op(v)
	return op.IsConst() || op == ir.Alloca
}

// Reg returns the register that holds v, and so asks for v to be computed.
func (s *Selection) Reg(v ir.Value) VReg {
	if !s.isMaterialized(v) {
		return s.Result(v)
	}
	if !s.Optimize || s.Op(v) == ir.Undef || !s.Out.Target.Shares(s.Func, v) {
		r := s.Temp(s.Type(v))
		s.materialize(r, v)
		return r
	}
	key := placedConst{v, s.hoistTo[s.Block]}
	r, ok := s.shared[key]
	if !ok {
		r = s.Temp(s.Type(v))
		s.shared[key], s.waiting[r] = r, v
	}
	if key.block != s.Block {
		s.hoisted[key.block] = append(s.hoisted[key.block], r)
	}
	return r
}

// Result returns the register in which the code of the instruction or parameter v must leave its value.
func (s *Selection) Result(v ir.Value) VReg {
	if s.regs[v] == 0 {
		var c Class
		if s.linearizer != nil {
			c = s.linearizer.ClassOfValue(s.Func, v)
		} else if t := s.Type(v); t != ir.Tuple {
			c = s.Out.Target.ClassOf(t)
		}
		r := s.TempIn(c)
		s.regs[v] = r
	}
	return s.regs[v]
}

// Results fills out with the registers for the results of v, which may be a Tuple. An unused one gets 0.
// The Result instructions of a tuple follow it at once; those of an Invoke start its normal successor.
func (s *Selection) Results(v ir.Value, out []VReg) {
	clear(out)
	if s.Type(v) != ir.Tuple {
		if len(out) > 0 {
			out[0] = s.regs[v]
		}
		return
	}
	insts := s.Blocks[s.Block].Insts
	if s.Op(v) == ir.Invoke {
		insts = s.Blocks[s.Succ(s.Block, 0)].Insts
	} else {
		insts = insts[s.indexOfRoot(v)+1:]
	}
	left := s.uses[v]
	for _, user := range insts {
		if left == 0 {
			break
		}
		if s.Op(user) == ir.Result && s.Arg(user, 0) == v {
			left--
			if r, slot := s.regs[user], &out[s.At(user).Aux]; *slot == 0 {
				*slot = r
			} else if r != 0 {
				s.aliases[r] = *slot
			}
		}
	}
}

// indexOfRoot finds an instruction of the current block by its epoch, so that a long block is not scanned.
func (s *Selection) indexOfRoot(v ir.Value) int {
	insts := s.Blocks[s.Block].Insts
	i, _ := slices.BinarySearchFunc(insts, s.epochs[v]+1, func(w ir.Value, epoch int32) int { return int(s.epochs[w] - epoch) })
	for i--; insts[i] != v; {
		i--
	}
	return i
}

// Temp returns a new register for a value of type t.
func (s *Selection) Temp(t ir.Type) VReg { return s.TempIn(s.Out.Target.ClassOf(t)) }

// TempIn returns a new register of a class.
func (s *Selection) TempIn(c Class) VReg {
	s.aliases, s.waiting = append(s.aliases, 0), append(s.waiting, ir.None)
	return s.Out.NewVReg(c)
}

// Alias says that v takes no code: its value is what r holds. The class of r must save all of v's bits that matter.
func (s *Selection) Alias(v ir.Value, r VReg) {
	result := s.Result(v)
	s.aliases[result] = r
	if s.waiting[r] != ir.None {
		s.Emit(Inst{Op: Keep}, r.Use()) // v's users may be in blocks that are finished
	}
}

// Emit appends an instruction to the code of Root.
func (s *Selection) Emit(in Inst, operands ...Operand) *Inst {
	in.Pos = s.pos
	p := s.Out.NewInst(in, operands...)
	s.code = append(s.code, p)
	return p
}

// Last returns the instruction that was emitted last.
func (s *Selection) Last() *Inst { return s.code[len(s.code)-1] }

// BeforeRoot returns the instruction right before Root in its block, or None.
func (s *Selection) BeforeRoot() ir.Value {
	if s.index == 0 {
		return ir.None
	}
	return s.Blocks[s.Block].Insts[s.index-1]
}

// Uses returns how many operands in the function are v.
func (s *Selection) Uses(v ir.Value) int { return int(s.uses[v]) }

// IsNeeded reports whether code selected so far reads v from a register.
func (s *Selection) IsNeeded(v ir.Value) bool { return s.regs[v] != 0 }

// InLoop reports whether shared constants of the current block are computed outside a loop.
func (s *Selection) InLoop() bool { return s.hoistTo[s.Block] != s.Block }

// Folds reports whether v is an op that only its one user, in this block, needs.
func (s *Selection) Folds(v ir.Value, op ir.Op) bool {
	in := s.At(v)
	return in.Op == op && in.Block == s.Block && s.uses[v] == 1
}

// IsNear reports whether the instruction v stands in this block or in its innermost loop. Root may then
// repeat a cheap v, such as a comparison or an address, without keeping its operands alive across a loop.
func (s *Selection) IsNear(v ir.Value) bool {
	b := s.At(v).Block
	return b == s.Block || s.Optimize && b != ir.NoBlock && s.Out.Blocks[b].Loop == s.Out.Blocks[s.Block].Loop
}

// FoldsLoad reports whether v is a plain load that Root may do itself, as its only user.
func (s *Selection) FoldsLoad(v ir.Value) bool { return s.Folds(v, ir.Load) && s.CanDelay(v) }

// CanDelay reports whether the read v of this block would give the same at Root.
func (s *Selection) CanDelay(v ir.Value) bool {
	in := s.At(v)
	return in.Block == s.Block && !in.Has(ir.Volatile) && s.epochs[v] == s.epochs[s.Root]
}

// Covered says that the code of Root does the work of the earlier instruction v, so v is not selected.
func (s *Selection) Covered(v ir.Value) { s.done[v] = true }

// Slot returns the frame slot of an Alloca.
func (s *Selection) Slot(alloca ir.Value) Ref {
	if s.slots[alloca].Kind == NoRef {
		in := s.At(alloca)
		s.slots[alloca] = s.Out.Frame.NewSlot(Slot{
			Size: int64(in.Aux), Align: in.Align(), Scalable: in.Has(ir.PerVScale), Layer: layerOf(s.Func, in),
		})
	}
	return s.slots[alloca]
}

func (s *Selection) resolve(r VReg) VReg {
	root := r
	for s.aliases[root] != 0 {
		root = s.aliases[root]
	}
	for r != root {
		r, s.aliases[r] = s.aliases[r], root
	}
	return root
}

func (s *Selection) resolveAliases() {
	for _, b := range s.Out.Order {
		block := &s.Out.Blocks[b]
		for _, phi := range block.Phis {
			for i, r := range phi.Args {
				phi.Args[i] = s.resolve(r)
			}
		}
		for _, in := range block.Insts {
			for i := range in.Operands {
				in.Operands[i].VReg = s.resolve(in.Operands[i].VReg)
			}
		}
	}
}
