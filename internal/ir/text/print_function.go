package text

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// bodyPrinter writes one function.
type bodyPrinter struct {
	*printer
	f      *ir.Func
	global *ir.Global
	namer  namer
	names  []string // by Value
	blocks []string
	count  int // of the names that were made up
}

// operand is a value in the text.
type operand struct {
	t    ir.Type
	text string
}

// spelled is the right-hand side of an instruction in the text.
type spelled operand

func (p *printer) function(g *ir.Global, f *ir.Func) {
	b := bodyPrinter{printer: p, f: f, global: g, namer: namer{}}
	b.nameLocals()
	var params []string
	for _, v := range f.Params {
		params = append(params, b.names[v])
	}
	personality := ""
	if f.Personality != nil {
		personality = "personality ptr @" + identifier(f.Personality.Name)
	}
	p.printf("\n%s {\n", words("define", qualifiers(g, linkage(g)), p.head(g, f.Sig, params), headerAttrText(&f.Header),
		words(p.properties(g)...), personality, p.typeCheckText(g)))
	for block := range f.Blocks {
		if len(f.Blocks[block].Insts) > 0 {
			b.block(ir.Block(block))
		}
	}
	p.printf("}\n")
}

// nameLocals keeps the source's names where it has some, and numbers the rest in order.
func (b *bodyPrinter) nameLocals() {
	f := b.f
	b.names, b.blocks = make([]string, len(f.Insts)), make([]string, len(f.Blocks))
	for i := range f.Blocks {
		if label := f.Blocks[i].Label; label != 0 {
			b.blocks[i] = b.namer.unique(labelName(label))
		}
	}
	for _, v := range f.Params {
		b.names[v] = "%" + b.localName("v", f.At(v).Pos)
	}
	for i := range f.Blocks {
		if b.blocks[i] == "" && len(f.Blocks[i].Insts) > 0 {
			b.blocks[i] = b.localName("b", f.Blocks[i].Pos)
		}
		for _, v := range f.Blocks[i].Insts {
			if in := f.At(v); in.Type != ir.Void && in.Op != ir.Copy {
				b.names[v] = "%" + b.localName("v", in.Pos)
			}
		}
	}
}

func (b *bodyPrinter) localName(prefix string, pos ir.Pos) string {
	name := Name(&b.m.Source, b.f.Origin(pos))
	if name == "" || isDigit(name[0]) || strings.IndexByte(name, 0) >= 0 {
		name = prefix + strconv.Itoa(b.count)
		b.count++
	}
	return b.namer.unique(name)
}

func (b *bodyPrinter) block(block ir.Block) {
	b.printf("%s%s:\n", when(block != ir.Entry, "\n"), b.blocks[block])
	if block == ir.Entry { // elsewhere, LLVM would take a slot as dynamic
		for i := range b.f.Blocks {
			for _, v := range b.f.Blocks[i].Insts {
				if b.f.Op(v) == ir.Alloca {
					b.statement(v)
				}
			}
		}
	}
	for _, v := range b.f.Blocks[block].Insts {
		switch b.f.Op(v) {
		case ir.Alloca, ir.Copy, ir.Nop, ir.BlockAddress:
		default:
			b.statement(v)
		}
	}
}

func (b *bodyPrinter) statement(v ir.Value) {
	in := b.f.At(v)
	var args []operand
	for _, arg := range b.f.Args(v) {
		if in.Op == ir.Call && len(args) == 0 && b.f.Op(arg) == ir.Extern {
			b.declare(b.f.ExternName(arg), b.typeName(in.Type), b.parameterTypes(b.f.Signature(v)))
		}
		args = append(args, b.operand(arg))
	}
	if text := b.instruction(v, args).text; text != "" {
		b.printf("  %s%s%s\n", when(in.Type != ir.Void, b.names[v]+" = "), text, b.attachments(in))
	}
}

func (b *bodyPrinter) operand(v ir.Value) operand {
	f := b.f
	v = f.Resolve(v)
	in := f.At(v)
	o := operand{in.Type, "undef"}
	switch {
	case in.Op == ir.Const && in.Type.IsAggregate():
		o.text = "zeroinitializer"
	case in.Op == ir.Const, in.Op == ir.WideConst:
		o.text = number(in.Type, fromWords(f.Words(v)))
	case in.Op == ir.ConstList:
		var members []string
		for _, member := range f.Args(v) {
			members = append(members, b.typed(b.operand(member)))
		}
		o.text = b.bracketed(in.Type, members)
	case in.Op == ir.Symbol:
		o.text = b.address(ir.Address{Global: ir.GlobalID(in.Aux)}, 0)
	case in.Op == ir.BlockAddress:
		o.text = b.address(ir.Address{Global: b.global.ID, Label: uint32(in.Aux)}, 0)
	case in.Op == ir.Extern:
		b.declare(f.ExternName(v), "void", "")
		o.text = "@" + identifier(f.ExternName(v))
	case b.names[v] != "":
		o.text = b.names[v]
	}
	return o
}

func integer(t ir.Type, n int64) operand { return operand{t, number(t, big.NewInt(n))} }

func flag(set bool) operand { return operand{ir.I1, strconv.FormatBool(set)} }

func undefined(t ir.Type) operand { return operand{t, "poison"} }

// typed returns a list of operands, each after its type.
func (b *bodyPrinter) typed(list ...operand) string {
	texts := make([]string, len(list))
	for i, o := range list {
		texts[i] = b.typeName(o.t) + " " + o.text
	}
	return strings.Join(texts, ", ")
}

func spell(t ir.Type, format string, args ...any) spelled {
	return spelled{t, fmt.Sprintf(format, args...)}
}

// temporary writes a step of an expansion.
func (b *bodyPrinter) temporary(s spelled) operand {
	name := "%" + b.localName("t", 0)
	b.printf("  %s = %s\n", name, s.text)
	return operand{s.t, name}
}

func (b *bodyPrinter) attachments(in *ir.Inst) string {
	text := ""
	if tag := in.Access().Tag; in.Op.IsLoadOrStore() && tag != 0 {
		node := b.aliasNode(tag)
		text = ", !tbaa " + b.node("!{"+node+", "+node+", i64 0}")
	}
	if in.Has(ir.NonTemporal) {
		text += ", !nontemporal " + b.node("!{i32 1}")
	}
	if (in.Op == ir.CondBr || in.Op == ir.Select) && in.Chance() != 0 {
		text += ", !prof " + b.node(fmt.Sprintf(`!{!"branch_weights", i32 %d, i32 %d}`, in.Chance(), ir.Certain-in.Chance()))
	}
	if hint := b.f.Blocks[in.Block].Hint; in.Op.IsTerminator() && hint != (ir.LoopHint{}) {
		text += ", !llvm.loop " + b.loopNode(hint)
	}
	return text
}

func (b *bodyPrinter) aliasNode(tag ir.AliasTag) string {
	if tag == 0 {
		return b.node(`!{!"Simple C/C++ TBAA"}`)
	}
	node := b.m.AliasTags[tag]
	return b.node(fmt.Sprintf("!{!%s, %s, i64 0}", quote(node.Name), b.aliasNode(node.Parent)))
}

func (b *bodyPrinter) loopNode(hint ir.LoopHint) string {
	options := ""
	option := func(stated bool, name, value string) {
		if stated {
			options += ", " + b.node(`!{!"llvm.loop.`+name+`"`+when(value != "", ", ")+value+"}")
		}
	}
	option(hint.MustProgress, "mustprogress", "")
	option(hint.Enable || hint.Disable, "vectorize.enable", b.typed(flag(hint.Enable)))
	option(hint.Width != 0, "vectorize.width", fmt.Sprint("i32 ", hint.Width))
	option(hint.Scalable, "vectorize.scalable.enable", "i1 true")
	option(hint.Interleave != 0, "interleave.count", fmt.Sprint("i32 ", hint.Interleave))
	option(hint.IsVectorized, "isvectorized", "i32 1")
	return b.node(fmt.Sprintf("distinct !{!%d%s}", len(b.nodes), options))
}

func (b *bodyPrinter) terminator(v ir.Value, args []operand) string {
	in := b.f.At(v)
	var labels []string
	for _, e := range b.f.Blocks[in.Block].Succs {
		labels = append(labels, "label %"+b.blocks[e.Block])
	}
	switch in.Op {
	case ir.Br:
		return "br " + labels[0]
	case ir.CondBr:
		return "br " + b.typed(args[0]) + ", " + strings.Join(labels, ", ")
	case ir.Switch:
		var cases strings.Builder
		for i := 1; i < len(args); i++ {
			fmt.Fprintf(&cases, "    %s, %s\n", b.typed(args[i]), labels[i])
		}
		return fmt.Sprintf("switch %s, %s [\n%s  ]", b.typed(args[0]), labels[0], cases.String())
	case ir.IndirectBr:
		return fmt.Sprintf("indirectbr %s, [%s]", b.typed(args[0]), strings.Join(labels, ", "))
	case ir.Invoke:
		return fmt.Sprintf("invoke %s to %s unwind %s", b.call(v, args), labels[0], labels[1])
	case ir.Ret:
		return "ret " + b.typed(args...) + when(len(args) == 0, "void")
	}
	return words(in.Op.String(), b.typed(args...))
}

// call returns what follows the word call or invoke.
func (b *bodyPrinter) call(v ir.Value, args []operand) string {
	in, sig := b.f.At(v), b.f.Signature(v)
	attrs := sig.Attrs
	if in.Has(ir.KnownEffects) && !in.Has(ir.WritesMemory) {
		if attrs |= ir.NoUnwind | ir.WillReturn | ir.NoWrite; !in.Has(ir.ReadsMemory) {
			attrs |= ir.NoRead
		}
	}
	if g := b.f.Callee(v); g != nil && g.Kind == ir.Function {
		const effects = ir.NoRead | ir.NoWrite | ir.ArgMemOnly
		if attrs&effects == g.Sig.Attrs&effects {
			attrs &^= effects
		}
		attrs &^= g.Sig.Attrs &^ effects
	}
	t, values := b.typeName(in.Type), make([]string, len(sig.Params))
	if sig.Variadic {
		t = b.functionType(sig)
	}
	for i := range values {
		values[i] = args[i+1].text
	}
	return words(b.convention(sig.Conv), b.resultAttrs(sig), t, args[0].text+"("+b.slots(sig.Params, values, false)+")", funcAttrText(attrs))
}
