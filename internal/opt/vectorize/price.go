package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
)

// price is what one run of a loop's body takes, and the code around the loop.
type price struct {
	estimate.Cost
	valid    bool
	lanes    int // iterations in one run
	overhead float64
}

func (c price) perElement() float64 { return c.Cycles / float64(c.lanes) }

// assumedInnerTrips stands for the count of an inner loop that is not constant.
const assumedInnerTrips = 16

// sketch empties the scratch function, and returns how to bring an invariant of the loop into it.
// Nothing is known of one there, but for its constant value or what it was extended from.
func (p *plan) sketch() func(ir.Value) ir.Value {
	header, s := p.Header, &p.scratch
	header.Sig, header.Protector = sketchSignature, ir.NoProtector
	s.Reset(header)
	b, imported := ir.Builder{Func: s}, map[ir.Value]ir.Value{}
	var outside func(v ir.Value) ir.Value
	outside = func(v ir.Value) ir.Value {
		own, ok := imported[v]
		switch in := p.At(v); {
		case ok:
			return own
		case in.Op.IsConst():
			own = s.ImportConst(p.Func, v)
		case in.Op == ir.ZExt || in.Op == ir.SExt:
			own = b.Cast(in.Op, in.Type, outside(p.Arg(v, 0)))
		default:
			own = b.Make(ir.Opaque, in.Type, s.Undef(in.Type))
		}
		imported[v] = own
		return own
	}
	return outside
}

var sketchSignature = ir.NewSignature(ir.Void)

func keepAndReturn(b *ir.Builder, values []ir.Value) {
	for _, v := range values {
		if v != ir.None && !b.Op(v).IsConst() {
			b.Make(ir.Barrier, ir.Void, v)
		}
	}
	b.Return()
}

// priceStage compiles one stage by itself.
func (p *plan) priceStage(ph phase, v variant) price {
	w := p.newWidener(&p.scratch, v, p.sketch())
	limit := w.Make(ir.Opaque, p.index, w.Undef(p.index))
	w.resume = func(_ ir.Value, scalars []ir.Value) { keepAndReturn(&w.Builder, scalars) }
	values := []ir.Value{w.Zero(p.index)}
	for _, c := range p.carried {
		values = append(values, w.outside(c.start))
	}
	w.shape = ph.shape()
	keepAndReturn(&w.Builder, w.phase(ph, values, limit)[1:])
	return p.priceLoop(w.header, w.innerHeaders, ph.lanes*ph.stages[0].parts)
}

// priceScalar compiles a copy of the loop by itself.
func (p *plan) priceScalar() price {
	outside, s := p.sketch(), &p.scratch
	first := p.cfg.Number(p.loop.Header)
	for range len(p.loop.Blocks) + 1 {
		s.NewBlock()
	}
	own := func(b ir.Block) ir.Block {
		if !p.loop.Contains(b) {
			return ir.Block(len(p.loop.Blocks) + 1)
		}
		return ir.Block(p.cfg.Number(b) - first + 1)
	}
	b := ir.Builder{Func: s}
	b.Jump(own(p.loop.Header))
	for _, from := range p.loop.Blocks {
		for _, v := range p.Blocks[from].Insts {
			p.restated[v] = s.New(s.ImportInst(p.Func, v))
			s.Append(own(from), p.restated[v])
		}
		for _, edge := range p.Blocks[from].Succs {
			s.AddEdge(own(from), own(edge.Block))
		}
	}
	for _, from := range p.loop.Blocks {
		for _, v := range p.Blocks[from].Insts {
			for _, arg := range p.operandsIn(s, v) {
				if p.loop.Defines(p.Func, arg) {
					s.AppendArg(p.restated[v], p.restated[arg])
				} else {
					s.AppendArg(p.restated[v], outside(arg))
				}
			}
		}
	}
	var results []ir.Value
	for _, c := range p.carried {
		results = append(results, p.restated[c.source])
	}
	b.Block = own(ir.NoBlock)
	keepAndReturn(&b, results)
	var inner []ir.Block
	for _, loop := range p.inners {
		inner = append(inner, own(loop.Header))
	}
	if p.opts.Tidy != nil {
		p.opts.Tidy(s, p.target)
	}
	return p.priceLoop(own(p.loop.Header), inner, 1)
}

// operandsIn returns the operands of v in the order that its copy needs.
func (p *plan) operandsIn(s *ir.Func, v ir.Value) []ir.Value {
	if p.Op(v) != ir.Phi {
		return slices.Clone(p.Args(v))
	}
	var args []ir.Value
	for _, edge := range s.Blocks[s.At(p.restated[v]).Block].Preds {
		if edge.Block == ir.Entry {
			args = append(args, p.Incoming(v, p.loop.Entering))
		} else {
			args = append(args, p.Incoming(v, p.loop.Blocks[edge.Block-1]))
		}
	}
	return args
}

func (p *plan) priceLoop(header ir.Block, inner []ir.Block, lanes int) price {
	code, refusal := p.estimator.Compile(&p.scratch, p.target, lower.Options{Optimize: true, Library: p.opts.Library})
	if refusal != nil {
		return price{lanes: lanes}
	}
	model := p.target.Info().Model
	c := p.estimator.Loop(code, header)
	if p.reuse > 0 {
		c = c.ThroughMemory(model, p.reuse, lanes)
	}
	for i, h := range inner {
		own, trips := p.estimator.Loop(code, h), float64(assumedInnerTrips)
		if n, ok := p.Uint(p.inners[i].backedges); ok {
			trips = float64(n) + 1
		}
		c = c.Including(own, trips)
	}
	return price{Cost: c, valid: true, lanes: lanes, overhead: p.estimator.Loop(code, ir.NoBlock).Cycles}
}
