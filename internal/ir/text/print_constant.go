package text

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

func quote(s string) string {
	out := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = fmt.Appendf(out, `\%02X`, c)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

// identifier returns a name as it stands after its sigil.
func identifier(name string) string {
	if name == "" || isDigit(name[0]) || strings.ContainsFunc(name, func(c rune) bool { return c > '~' || !nameBytes[c] || c == '$' }) {
		return quote(name)
	}
	return name
}

// namer hands out names that differ. It counts the requests for each.
type namer map[string]int

func (n namer) unique(name string) string {
	unique := name
	for n[unique] != 0 {
		unique = name + "." + strconv.Itoa(n[name])
		n[name]++
	}
	n[unique] = 1
	return identifier(unique)
}

func (p *printer) typeName(t ir.Type) string {
	if !t.IsAggregate() {
		return t.String()
	}
	if name, ok := p.typeNames[t]; ok {
		return name
	}
	a := p.m.Aggregate(t)
	fields := make([]string, len(a.Fields))
	for i, field := range a.Fields {
		fields[i] = p.typeName(field)
	}
	name := p.bracketed(t, fields)
	if a.IsArray {
		name = fmt.Sprintf("[%d x %s]", a.Len, fields[0])
	} else if a.Name != "" {
		short := "%" + p.typeNamer.unique(a.Name)
		name, p.definitions = short, append(p.definitions, short+" = type "+name)
	}
	p.typeNames[t] = name
	return name
}

// bracketed returns the members of a vector, array or struct of type t in their brackets.
func (p *printer) bracketed(t ir.Type, members []string) string {
	list := strings.Join(members, ", ")
	switch {
	case t.IsVector():
		return "<" + list + ">"
	case p.m.Aggregate(t).IsArray:
		return "[" + list + "]"
	case p.m.Aggregate(t).Packed:
		return "<" + words("{", list, "}") + ">"
	}
	return words("{", list, "}")
}

func fromWords(words []uint64) *big.Int {
	n := new(big.Int)
	for _, word := range slices.Backward(words) {
		n.Or(n.Lsh(n, 64), new(big.Int).SetUint64(word))
	}
	return n
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// number returns the scalar of type t with these bits, or the vector of it.
func number(t ir.Type, bits *big.Int) string {
	switch {
	case t.IsVector() && bits.Sign() == 0:
		return "zeroinitializer"
	case t.IsVector():
		return fmt.Sprintf("splat (%s %s)", t.Elem(), number(t.Elem(), bits))
	case t == ir.I1:
		return strconv.FormatBool(bits.Sign() != 0)
	case t.IsFloat():
		return floatNumber(t, bits)
	case t.IsPtr() && bits.Sign() == 0:
		return "null"
	case t.IsPtr():
		return fmt.Sprintf("inttoptr (%s %s to %s)", t.AsInt(), number(t.AsInt(), bits), t)
	case bits.Sign() > 0 && bits.BitLen() == t.Bits():
		return new(big.Int).Sub(bits, powerOfTwo(t.Bits())).String()
	}
	return bits.String()
}

func floatNumber(t ir.Type, bits *big.Int) string {
	double := bits.Uint64()
	switch t {
	case ir.Half:
		return fmt.Sprintf("0xH%04X", bits)
	case ir.BFloat:
		return fmt.Sprintf("0xR%04X", bits)
	case ir.FP80:
		return fmt.Sprintf("0xK%020X", bits)
	case ir.FP128:
		digits := fmt.Sprintf("%032X", bits)
		return "0xL" + digits[16:] + digits[:16]
	case ir.Float:
		// A conversion would quiet a signalling NaN.
		if x := float64(math.Float32frombits(uint32(double))); math.IsNaN(x) {
			double = double>>31<<63 | doubleMaxExp<<doubleFraction | double&ir.LowBits(23)<<29
		} else {
			double = math.Float64bits(x)
		}
	}
	x := math.Float64frombits(double)
	short := strconv.FormatFloat(x, 'e', 6, 64)
	if back, _ := strconv.ParseFloat(short, 64); back == x && !math.IsInf(x, 0) {
		return short
	}
	return fmt.Sprintf("0x%016X", double)
}

// labelName returns the name of the block with a Label.
func labelName(label uint32) string { return "label." + strconv.Itoa(int(label)) }

func (p *printer) address(a ir.Address, offset int64) string {
	g := p.m.Globals[a.Global]
	text := "@" + identifier(g.Name)
	if a.Label != 0 {
		text = fmt.Sprintf("blockaddress(%s, %%%s)", text, labelName(a.Label))
	}
	if offset != 0 {
		return fmt.Sprintf("getelementptr (i8, %s %s, i64 %d)", p.m.Ptr(g.AddrSpace), text, offset)
	}
	return text
}

func (p *printer) initializer(g *ir.Global) string {
	if g.Init.Undef {
		return "undef"
	}
	return p.datum(g.Init, g.Type, 0)
}

// datum returns the constant of type t that lies at an offset in d.
func (p *printer) datum(d *ir.Data, t ir.Type, offset uint64) string {
	size := p.m.Size(t)
	if !t.IsAggregate() {
		size = uint64(t.Bytes())
	}
	chunks, refs := within(d, offset, offset+size)
	switch {
	case len(chunks)+len(refs) == 0 && (t.IsAggregate() || t.IsVector()):
		return "zeroinitializer"
	case t.IsAggregate():
		a := p.m.Aggregate(t)
		if a.IsArray && a.Fields[0] == ir.I8 {
			return "c" + quote(string(bytesAt(chunks, offset, size)))
		}
		members := make([]string, a.Len)
		for i := range members {
			member, at := a.Member(uint64(i))
			members[i] = p.typeName(member) + " " + p.datum(d, member, offset+at)
		}
		return p.bracketed(t, members)
	case len(refs) > 0 && !t.IsVector():
		return p.reference(t, refs[0])
	}
	bytes := bytesAt(chunks, offset, size)
	slices.Reverse(bytes)
	bits := new(big.Int).SetBytes(bytes)
	if !t.IsVector() {
		return number(t, bits)
	}
	lanes := make([]string, t.Lanes())
	for i := range lanes {
		lane := new(big.Int)
		bits.DivMod(bits, powerOfTwo(t.ElemBits()), lane)
		if lanes[i] = number(t.Elem(), lane); len(refs) > 0 {
			lanes[i] = p.datum(d, t.Elem(), offset+uint64(i*t.Elem().Bytes()))
		}
		lanes[i] = t.Elem().String() + " " + lanes[i]
	}
	return p.bracketed(t, lanes)
}

// within returns the chunks and references of d that meet a range of offsets.
func within(d *ir.Data, start, end uint64) ([]ir.Chunk, []ir.Ref) {
	chunks := d.Chunks[:sort.Search(len(d.Chunks), func(i int) bool { return d.Chunks[i].Offset >= end })]
	chunks = chunks[sort.Search(len(chunks), func(i int) bool { return chunks[i].Offset+uint64(len(chunks[i].Bytes)) > start }):]
	refs := d.Refs[:sort.Search(len(d.Refs), func(i int) bool { return d.Refs[i].Offset >= end })]
	if start == end {
		return nil, nil
	}
	return chunks, refs[sort.Search(len(refs), func(i int) bool { return refs[i].Offset >= start }):]
}

func bytesAt(chunks []ir.Chunk, offset, size uint64) []byte {
	bytes := make([]byte, size)
	for _, c := range chunks {
		start := max(offset, c.Offset)
		copy(bytes[start-offset:], c.Bytes[start-c.Offset:])
	}
	return bytes
}

func (p *printer) reference(t ir.Type, ref ir.Ref) string {
	from, text := p.m.Ptr(p.m.Globals[ref.Target.Global].AddrSpace), p.address(ref.Target, ref.Addend)
	if generic := p.m.Ptr(0); ref.Generic && from != generic {
		from, text = generic, fmt.Sprintf("addrspacecast (%s %s to %s)", from, text, generic)
	}
	if ref.Relative {
		base := p.m.Ptr(p.m.Globals[ref.Base.Global].AddrSpace)
		text = fmt.Sprintf("sub (%[1]s ptrtoint (%[2]s %[3]s to %[1]s), %[1]s ptrtoint (%[4]s %[5]s to %[1]s))",
			from.AsInt(), from, text, base, p.address(ref.Base, 0))
		from = from.AsInt()
	}
	for from != t {
		op, to := ir.Bitcast, t
		switch {
		case from.IsPtr() && t.IsPtr():
			op = ir.AddrSpaceCast
		case from.IsPtr():
			op, to = ir.PtrToInt, t.AsInt()
		case t.IsPtr():
			op = ir.IntToPtr
		case from.Bits() != t.Bits():
			op, to = ir.Trunc, t.AsInt()
		}
		from, text = to, fmt.Sprintf("%s (%s %s to %s)", op, from, text, to)
	}
	return text
}
