package prepare

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// maxConditions bounds the branches that one compound condition becomes.
const maxConditions = 8

// splitCondition turns a branch on an and or an or of comparisons into one branch for each, which takes
// fewer instructions than combining their results and may skip the later ones.
func (p *Preparer) splitCondition(b ir.Block) {
	var space [maxConditions]ir.Block
	blocks := append(space[:0], b)
	for i := 0; i < len(blocks) && len(blocks) < maxConditions; {
		if second := p.splitOnce(blocks[i]); second != ir.NoBlock {
			blocks = append(blocks, second)
		} else {
			i++
		}
	}
}

// splitOnce leaves the test of the first operand in b, and returns a new block that tests the second.
func (p *Preparer) splitOnce(b ir.Block) ir.Block {
	branch := p.Terminator(b)
	cond := p.Arg(branch, 0)
	first, second, isOr := p.logical(cond)
	joinsTests := first != ir.None && p.usesOf(cond) == 1 && p.isTest(first) && p.isTest(second)
	if !joinsTests || p.Succ(b, 0) == p.Succ(b, 1) {
		return ir.NoBlock
	}
	early, chance := 1, p.At(branch).Chance().Not() // the way out that the first operand alone can decide
	if isOr {
		early, chance = 0, p.At(branch).Chance()
	}
	firstChance, secondChance := shareChance(chance)
	if !isOr {
		firstChance, secondChance = firstChance.Not(), secondChance.Not()
	}
	exit := p.Blocks[b].Succs[early]
	rest := p.SplitBlock(b, len(p.Blocks[b].Insts)-1)
	p.SetArg(branch, 0, second)
	p.At(branch).Aux = uint64(secondChance)
	p.Block, p.changed = b, true
	if isOr {
		p.Branch(first, firstChance, exit.Block, rest)
	} else {
		p.Branch(first, firstChance, rest, exit.Block)
	}
	for _, phi := range p.Phis(exit.Block) {
		if p.Op(phi) == ir.Phi {
			p.AppendArg(phi, p.Arg(phi, int(exit.Index)))
		}
	}
	return rest
}

// shareChance splits the chance of an exit evenly between two tests, of which the second runs only if the first fails.
func shareChance(c ir.Chance) (first, second ir.Chance) {
	if c == 0 {
		return 0, 0
	}
	first = max(1, c/2)
	return first, ir.Chance(min(uint64(ir.Certain)-1, uint64(first)*uint64(ir.Certain)/uint64(ir.Certain-first)))
}

// logical returns the operands of an and or an or of i1, in either spelling, or None.
func (p *Preparer) logical(v ir.Value) (first, second ir.Value, isOr bool) {
	switch op := p.Op(v); {
	case op == ir.And || op == ir.Or:
		return p.Arg(v, 0), p.Arg(v, 1), op == ir.Or
	case op == ir.Select && p.IsZero(p.Arg(v, 2)):
		return p.Arg(v, 0), p.Arg(v, 1), false
	case op == ir.Select && p.IsOnes(p.Arg(v, 1)):
		return p.Arg(v, 0), p.Arg(v, 2), true
	}
	return ir.None, ir.None, false
}

func (p *Preparer) isTest(v ir.Value) bool {
	first, _, _ := p.logical(v)
	return p.Op(v) == ir.ICmp || p.Op(v) == ir.FCmp || first != ir.None
}

// predictable is the chance below which a branch is taken to cost nothing.
const predictable = ir.Certain / 100

// prefersBranch reports whether a select is known to go one way nearly always.
func (p *Preparer) prefersBranch(v ir.Value) bool {
	chance := p.At(v).Chance()
	isPredictable := chance != 0 && min(chance, chance.Not()) < predictable
	return isPredictable && p.Type(p.Arg(v, 0)) == ir.I1 && p.Type(v) != ir.I1 && !p.target.Info().BranchesDiverge
}

func (p *Preparer) branchOnSelect(b ir.Block, i int) {
	v := p.Blocks[b].Insts[i]
	cond, then, otherwise := p.Args3(v)
	rest := p.SplitBlock(b, i)
	yes, no := p.NewBlock(), p.NewBlock()
	p.Block, p.Pos, p.changed = b, p.At(v).Pos, true
	p.Branch(cond, p.At(v).Chance(), yes, no)
	for _, p.Block = range [...]ir.Block{yes, no} {
		p.Jump(rest)
	}
	p.Redefine(v, ir.Phi, then, otherwise)
}

// duplicateReturn copies a block that only returns into each predecessor that ends in a possible tail call.
func (p *Preparer) duplicateReturn(b ir.Block) {
	ret := p.Terminator(b)
	if last := p.lastWork(b); last != ir.None && p.Op(last) != ir.Phi {
		return
	}
	for i := len(p.Blocks[b].Preds) - 1; i >= 0; i-- {
		from := p.Pred(b, i)
		call := p.lastWork(from)
		if p.Op(p.Terminator(from)) != ir.Br || p.Op(call) != ir.Call || !p.At(call).Has(ir.Tail) {
			continue
		}
		results := []ir.Value{call}[:len(p.Args(ret))]
		if len(results) == 1 && !p.returns(ret, i, call) {
			continue
		}
		p.RemoveSuccs(from)
		p.reopen(from)
		p.Return(results...)
	}
}

// returns reports whether ret gives v when its block is entered by the edge i.
func (p *Preparer) returns(ret ir.Value, i int, v ir.Value) bool {
	result := p.Arg(ret, 0)
	if in := p.At(result); in.Op == ir.Phi && in.Block == p.At(ret).Block {
		result = p.Arg(result, i)
	}
	return result == v
}

// lastWork returns b's last instruction before its terminator that is not a Nop, or None.
func (p *Preparer) lastWork(b ir.Block) ir.Value {
	insts := p.Blocks[b].Insts
	for _, v := range slices.Backward(insts[:len(insts)-1]) {
		if p.Op(v) != ir.Nop {
			return v
		}
	}
	return ir.None
}
