package text

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Dump lists a function as it stands in memory, with the numbers of its values and blocks. It takes lowered,
// unfinished and broken functions too. The listing is for people: Parse does not read it.
func Dump(f *ir.Func) string {
	d := dumper{f: f}
	d.printf("func @%s(", f.Name())
	for i, v := range f.Params {
		d.printf("%s%s v%d", separator(i), d.typeName(f.Type(v)), v)
	}
	d.printf(")\n")
	for b := range f.Blocks {
		if block := &f.Blocks[b]; len(block.Insts) > 0 {
			d.block(b, block)
		}
	}
	return d.out.String()
}

type dumper struct {
	f   *ir.Func
	out strings.Builder
}

func (d *dumper) printf(format string, args ...any) { fmt.Fprintf(&d.out, format, args...) }

func separator(i int) string {
	if i == 0 {
		return ""
	}
	return ", "
}

func (d *dumper) typeName(t ir.Type) string {
	if d.f.Module == nil {
		return t.String()
	}
	return d.f.Module.String(t)
}

func (d *dumper) block(b int, block *ir.BlockData) {
	d.printf("b%d:", b)
	d.edges(" <-", block.Preds)
	switch block.Hint {
	case ir.LoopHint{}:
	case ir.LoopHint{IsVectorized: true}:
		d.printf(" (vectorized)")
	default:
		d.printf(" %+v", block.Hint)
	}
	for _, v := range block.Insts {
		d.printf("\n  ")
		d.instruction(v)
	}
	d.edges(" ->", block.Succs)
	d.printf("\n")
}

func (d *dumper) edges(arrow string, edges []ir.Edge) {
	for _, e := range edges {
		d.printf("%s b%d", arrow, e.Block)
		arrow = ""
	}
}

func (d *dumper) instruction(v ir.Value) {
	in := d.f.At(v)
	if in.Type != ir.Void {
		d.printf("v%d = ", v)
	}
	d.printf("%s", in.Op)
	switch {
	case in.Op == ir.ICmp, in.Op == ir.FCmp:
		d.printf(" %s", in.Pred())
	case in.Op == ir.Reduce, in.Op == ir.ReduceOrdered:
		d.printf(".%s", ir.Op(in.Sub))
	case in.Op == ir.Math:
		d.printf(".%s", ir.MathFunc(in.Sub))
	case in.Op.IsAccess(), in.Op == ir.Alloca, in.Op == ir.DynAlloca:
		d.printf(" align %d", in.Align())
	case in.Sub != 0:
		d.printf(".%d", in.Sub)
	}
	d.out.Write(appendFlags(nil, in.Flags))
	if in.Type != ir.Void {
		d.printf(" %s", d.typeName(in.Type))
	}
	if len(d.f.Args(v)) > 0 {
		d.printf(" ")
	}
	d.operands(d.f.Args(v))
	switch {
	case in.Op == ir.Shuffle, in.Op == ir.JumpTable:
		d.printf(" %d", d.f.Mask(v))
	case in.Op == ir.Call, in.Op == ir.Invoke:
	case in.Aux >= 1<<16:
		d.printf(" [%#x]", in.Aux)
	case in.Aux != 0:
		d.printf(" [%d]", in.Aux)
	}
}

func (d *dumper) operands(args []ir.Value) {
	for i, arg := range args {
		d.printf("%s", separator(i))
		d.operand(arg)
	}
}

func (d *dumper) operand(v ir.Value) {
	if v == ir.None || int(v) >= len(d.f.Insts) {
		d.printf("invalid(%d)", v)
		return
	}
	switch in := d.f.At(v); {
	case in.Op == ir.Const && in.Type.Elem() == ir.Float:
		d.printf("%g", math.Float32frombits(uint32(in.Aux)))
	case in.Op == ir.Const && in.Type.Elem() == ir.Double:
		d.printf("%g", math.Float64frombits(in.Aux))
	case in.Op == ir.Const:
		d.printf("%d", ir.SignExtend(in.Aux, in.Type.ElemBits()))
	case in.Op == ir.WideConst:
		words := slices.Clone(d.f.Words(v))
		slices.Reverse(words)
		d.printf("%#x", words)
	case in.Op == ir.ConstList:
		d.printf("<")
		d.operands(d.f.Args(v))
		d.printf(">")
	case in.Op == ir.Undef:
		d.printf("undef")
	case in.Op == ir.Symbol && d.f.Module != nil:
		d.printf("@%s", d.f.GlobalOf(v).Name)
	case in.Op == ir.Extern:
		d.printf("@%s", d.f.ExternName(v))
	case in.Op != ir.Param && in.Block == ir.NoBlock:
		d.printf("v%d(unplaced)", v)
	default:
		d.printf("v%d", v)
	}
}

var flagNames = [...]struct {
	flags ir.Flags
	name  string
}{
	{ir.InBounds, "inbounds"}, {ir.NUW, "nuw"}, {ir.NSW, "nsw"}, {ir.Exact, "exact"}, {ir.Disjoint, "disjoint"},
	{ir.NonNeg, "nneg"}, {ir.FastMath, "fast"}, {ir.Reassoc, "reassoc"}, {ir.NoNaNs, "nnan"}, {ir.NoInfs, "ninf"},
	{ir.NoSignedZeros, "nsz"}, {ir.AllowRecip, "arcp"}, {ir.Contract, "contract"}, {ir.ApproxFunc, "afn"},
	{ir.Volatile, "volatile"}, {ir.EdgePoison, "edgepoison"}, {ir.NonTemporal, "nontemporal"}, {ir.PerVScale, "pervscale"},
	{ir.KnownEffects, "knowneffects"}, {ir.ReadsMemory, "reads"}, {ir.WritesMemory, "writes"},
	{ir.MustTail, "musttail"}, {ir.Tail, "tail"},
}

// appendFlags appends each flag's name after a space.
func appendFlags(out []byte, flags ir.Flags) []byte {
	for _, named := range flagNames {
		if flags&named.flags == named.flags {
			out = append(append(out, ' '), named.name...)
			flags &^= named.flags
		}
	}
	return out
}
