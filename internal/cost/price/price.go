// Package price says what each instruction of a function costs, by compiling the function.
//
// A machine instruction is charged to the source instruction whose Pos it has, which is the root of its pattern.
// So that nothing is optimized away, every instruction counts as used and an undefined operand as an unknown value.
// If the target cannot compile the function, each instruction is compiled by itself, to find the invalid ones.
package price

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/codegen/legalize"
	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Block is the price of a basic block.
type Block struct {
	Pos             ir.Pos // of its label
	Label           string // in place of that, in emitted code
	Cycles, Latency float64
	Bottleneck      string
	Instructions    []Instruction
	// Overhead is the code that belongs to no instruction, such as the prologue. The entry block lists it all.
	Overhead []string
}

// Instruction is the price of a source instruction.
type Instruction struct {
	Pos ir.Pos
	// Refusal says why the instruction is invalid, if it is.
	Refusal             string
	Throughput, Latency float64 // cycles
	Size                int     // bytes
	// Units is the throughput, and Count the size, as LLVM counts them.
	Units, Count int
	Machine      []string
	Steps        []Step
}

// Step is something that legalization did.
type Step struct {
	Action legalize.Action
	Type   ir.Type
}

func (s Step) String() string {
	switch s.Action {
	case legalize.Split:
		return fmt.Sprintf("split %s in 2", s.Type)
	case legalize.Custom:
		return "custom lowering of " + s.Type.String()
	case legalize.LibraryCall:
		return "library call on " + s.Type.String()
	}
	return s.Action.String() + " " + s.Type.String()
}

// callUnits is what LLVM charges for a call.
const callUnits = 10

// Pricer holds the memory that pricing reuses. Its zero value is ready for use.
type Pricer struct {
	Library *veclib.Library
	Budget  *budget.Budget // of the module, or nil

	estimator estimate.Estimator
	scratch   ir.Func
	cloner    ir.Cloner
	steps     map[ir.Pos][]Step
	charged   map[ir.Pos][]*mach.Inst
	code      *mach.Func
}

// Func prices the blocks of f, which it leaves as it is.
func (p *Pricer) Func(f *ir.Func, t mach.Target) []Block {
	p.scratch.CopyFrom(f)
	refusal := p.compile(t)
	var blocks []Block
	for b := range ir.Block(len(f.Blocks)) {
		block := Block{Pos: f.Blocks[b].Pos}
		var all []*mach.Inst
		for _, group := range bySource(f, b) {
			pos := f.At(group[0]).Pos
			if refusal != nil {
				block.Instructions = append(block.Instructions, p.Alone(f, group, t))
				block.Cycles += block.Instructions[len(block.Instructions)-1].Throughput
			} else {
				block.Instructions, all = append(block.Instructions, p.instruction(pos)), append(all, p.charged[pos]...)
			}
		}
		if refusal == nil {
			cost := p.estimator.Insts(p.code, all)
			block.Latency = cost.Latency
			if whole := p.estimator.Block(p.code, b); slices.Contains(p.code.Order, b) && whole.Cycles > cost.Cycles {
				cost = whole // it has the loop's latency, and what no instruction is charged with
			}
			block.Cycles, block.Bottleneck = cost.Cycles, cost.Bottleneck(t.Info().Model)
		}
		blocks = append(blocks, block)
	}
	if refusal == nil {
		blocks[ir.Entry].Overhead = p.instruction(0).Machine
	}
	return blocks
}

// bySource groups the values of a block by the source instruction that they come from.
func bySource(f *ir.Func, b ir.Block) (groups [][]ir.Value) {
	index := map[ir.Pos]int{}
	for _, v := range f.Blocks[b].Insts {
		i, ok := index[f.At(v).Pos]
		if !ok {
			i, index[f.At(v).Pos], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

// Alone prices some instructions of f, which share a Pos, with their operands unknown and in registers.
func (p *Pricer) Alone(f *ir.Func, values []ir.Value, t mach.Target) Instruction {
	pos, alone := f.At(values[0]).Pos, &p.scratch
	header := f.Header
	header.Sig, header.Protector = ir.NewSignature(ir.Void), ir.NoProtector
	alone.Reset(header)
	b := ir.Builder{Func: alone, Pos: pos}
	p.cloner.Start(f, alone, func(operand ir.Value) ir.Value { return unknown(&b, f.Type(operand)) })
	for _, v := range values {
		if op := f.Op(v); op.IsTerminator() || op.IsOneOf(ir.Phi, ir.LandingPad, ir.BlockAddress) {
			continue // these mean nothing outside their blocks
		}
		clone := p.cloner.Emit(&b, v)
		alone.At(clone).Flags &^= ir.Tail | ir.MustTail
	}
	b.Pos = 0
	b.Return()
	if refusal := p.compile(t); refusal != nil {
		return Instruction{Pos: pos, Refusal: refusal.Message}
	}
	return p.instruction(pos)
}

func (p *Pricer) compile(t mach.Target) (refusal *ir.Refusal) {
	pin(&p.scratch)
	p.steps, p.charged = map[ir.Pos][]Step{}, map[ir.Pos][]*mach.Inst{}
	note := func(pos ir.Pos, action legalize.Action, t ir.Type) {
		if step := (Step{action, t}); !slices.Contains(p.steps[pos], step) {
			p.steps[pos] = append(p.steps[pos], step)
		}
	}
	opts := lower.Options{Optimize: true, Library: p.Library, Budget: p.Budget, Steps: note}
	p.code, refusal = p.estimator.Compile(&p.scratch, t, opts)
	if refusal != nil {
		return refusal
	}
	for _, b := range p.code.Order {
		for _, in := range p.code.Blocks[b].Insts {
			if in.Op >= mach.FirstOpcode {
				p.charged[in.Pos] = append(p.charged[in.Pos], in)
			}
		}
	}
	return nil
}

func (p *Pricer) instruction(pos ir.Pos) Instruction {
	t, insts := p.code.Target, p.charged[pos]
	cost := p.estimator.Insts(p.code, insts)
	out := Instruction{Pos: pos, Throughput: cost.Cycles, Latency: cost.Latency, Steps: p.steps[pos]}
	for i, in := range insts {
		out.Machine = append(out.Machine, Spell(p.code, in))
		out.Size += sizeOf(t, in)
		if in.Traits&mach.Copies != 0 {
			continue
		}
		out.Count++
		if own := p.estimator.Insts(p.code, insts[i:i+1]); own.Calls > 0 {
			out.Units += callUnits
		} else {
			out.Units += int(own.Cycles + 0.999)
		}
	}
	return out
}

func sizeOf(t mach.Target, in *mach.Inst) int {
	encoder, ok := t.(mach.Encoder)
	switch {
	case !ok:
		return 0
	case encoder.IsJump(in):
		return len(encoder.EncodeJump(nil, in, 0, 0))
	}
	var code mach.Code
	encoder.Encode(&code, in)
	return len(code.Bytes)
}

// Spell returns one of code's instructions as assembly, for people.
func Spell(code *mach.Func, in *mach.Inst) string {
	return strings.Replace(string(code.Target.Format(nil, in, namer{code})), "\t", " ", 1)
}

// namer spells references for people.
type namer struct{ *mach.Func }

func (n namer) AppendRef(out []byte, r mach.Ref) []byte {
	if r.IsSymbol() {
		return append(out, n.SymbolName(r)...)
	}
	return fmt.Appendf(out, ".L%s%d", [...]string{mach.ConstantRef: "constant", mach.TableRef: "table", mach.BlockRef: "block"}[r.Kind], r.Index)
}
