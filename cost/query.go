package cost

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

type kind uint8

const (
	arithmetic kind = iota
	cast
	comparison
	choice
	load
	store
	branch
	call
	intrinsic
	// The rest need a vector.
	halves
	broadcast
	shuffle
	insertion
	extraction
	building
	unpacking
	reduction
	orderedReduction
)

const maxTypes = 6

// query is a question, in a form that can be looked up.
type query struct {
	kind     kind
	name     string // of an operation, or a shuffle's mask in two bytes a lane
	types    [maxTypes]Type
	operands [2]Operand
	lane     int // or an intrinsic's number of results
	access   Access
}

func reasonOf(err error) string {
	if e, ok := errors.AsType[*ir.Error](err); ok {
		return e.Message
	}
	return err.Error()
}

// script is the text of a query's function. An operand that is poison is priced as an unknown value.
type script struct {
	query
	t                   ir.Type
	setup, body, callee strings.Builder
	values              int
}

// line adds an instruction that has a value, and returns that with its type.
func (s *script) line(to *strings.Builder, t ir.Type, format string, args ...any) string {
	s.values++
	fmt.Fprintf(to, "%%v%d = %s\n", s.values, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%s %%v%d", t, s.values)
}

func unknown(t ir.Type) string { return t.String() + " poison" }

func withoutType(operand string) string {
	if i := strings.Index(operand, "splat"); i >= 0 {
		return operand[i:]
	}
	return operand[strings.LastIndexByte(operand, ' ')+1:]
}

// invoke calls an intrinsic on operands that have their types.
func (s *script) invoke(to *strings.Builder, flags, result, name string, operands ...string) string {
	var types []string
	for _, operand := range operands {
		types = append(types, strings.TrimSuffix(operand, withoutType(operand)))
	}
	fmt.Fprintf(&s.callee, "declare %s @%s(%s)\n", result, name, strings.Join(types, ", "))
	if result != "void" {
		s.values++
		fmt.Fprintf(to, "%%v%d = ", s.values)
	}
	fmt.Fprintf(to, "call %s %s @%s(%s)\n", flags, result, name, strings.Join(operands, ", "))
	return fmt.Sprintf("%s %%v%d", result, s.values)
}

func isName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._") == ""
}

// source returns the query as a module.
func (q query) source() (string, error) {
	s := &script{query: q, t: q.types[0].t}
	switch {
	case s.t == ir.Void:
		return "", errors.New("the type is not valid")
	case !s.t.IsVector() && (q.kind >= halves || q.access.Masked || q.access.Gathered || q.access.Fields > 1):
		return "", errors.New("the type is no vector")
	case q.name != "" && q.kind != shuffle && !isName(q.name) || q.kind == intrinsic && !strings.HasPrefix(q.name, "llvm."):
		return "", fmt.Errorf("%q names no operation", q.name)
	case q.access.Fields > 8 || q.access.Fields > 1 && (q.access.Gathered || s.t.Lanes()*q.access.Fields > ir.MaxLanes):
		return "", errors.New("an interleaved access has up to 8 fields, and is not gathered")
	}
	end := "ret void"
	switch q.kind {
	case load, store:
		s.memory()
	case branch:
		end = "br " + s.line(&s.body, ir.I1, "icmp slt i32 poison, poison") + ", label %yes, label %no\nyes:\ncall void @other()\nbr label %no\nno:\nret void"
	case call:
		s.body.WriteString("call void @other()\n")
	default:
		s.compute()
	}
	return fmt.Sprintf("%sdeclare void @other()\ndefine void @query() {\n%sbr label %%body\nbody:\n%s%s\n}\n", &s.callee, &s.setup, &s.body, end), nil
}

func (s *script) splat(to *strings.Builder, scalar string) string {
	first := s.line(to, s.t, "insertelement %s, %s, i64 0", unknown(s.t), scalar)
	return s.line(to, s.t, "shufflevector %s, %s, %s zeroinitializer", first, unknown(s.t), s.t.WithElem(ir.I32))
}

func (s *script) scalar() string {
	return s.line(&s.setup, s.t.Elem(), "load %s, ptr poison", s.t.Elem())
}

func (s *script) operand(o Operand) string {
	number := fmt.Sprint(o.value)
	if s.t.IsFloat() {
		number += ".0"
	}
	switch {
	case o.kind == uniform && s.t.IsVector():
		return s.splat(&s.setup, s.scalar())
	case o.kind != constant:
		return unknown(s.t)
	case s.t.IsVector():
		return fmt.Sprintf("%s splat (%s %s)", s.t, s.t.Elem(), number)
	}
	return s.t.String() + " " + number
}

func (s *script) compare(to *strings.Builder, predicate string) string {
	op := "icmp"
	if s.t.IsFloat() {
		op = "fcmp"
	}
	return s.line(to, s.t.AsBool(), "%s %s %s, poison", op, predicate, unknown(s.t))
}

// mask returns conditions in the form that a comparison of the query's type leaves them in.
func (s *script) mask() string { return s.compare(&s.setup, "ugt") }

func (s *script) laneNumber() string {
	if s.lane == AnyLane {
		return "i64 poison"
	}
	return fmt.Sprint("i64 ", s.lane)
}

func (s *script) compute() {
	t, body := s.t, &s.body
	switch s.kind {
	case arithmetic:
		if x := s.operand(s.operands[0]); s.name == FNeg.String() {
			s.line(body, t, "fneg %s", x)
		} else {
			s.line(body, t, "%s %s, %s", s.name, x, withoutType(s.operand(s.operands[1])))
		}
	case cast:
		s.line(body, t, "%s %s to %s", s.name, unknown(s.types[1].t), t)
	case comparison:
		s.compare(body, s.name)
	case choice:
		s.line(body, t, "select %s, %s, %[2]s", s.mask(), unknown(t))
	case intrinsic:
		s.intrinsic()
	case reduction, orderedReduction:
		operands, flags := []string{unknown(t)}, ""
		if s.name == FAdd.String() || s.name == FMul.String() {
			if operands = []string{unknown(t.Elem()), unknown(t)}; s.kind == reduction {
				operands[0], flags = t.Elem().String()+map[bool]string{true: " -0.0", false: " 1.0"}[s.name == FAdd.String()], "reassoc"
			}
		}
		s.invoke(body, flags, t.Elem().String(), "llvm.vector.reduce."+s.name, operands...)
	default:
		s.rearrange()
	}
}

func (s *script) rearrange() {
	t, body := s.t, &s.body
	whole := func() string { return s.line(&s.setup, t, "freeze %s", unknown(t)) }
	switch s.kind {
	case halves:
		x := whole()
		s.invoke(body, "", t.Halved().String(), "llvm.vector.extract", x, fmt.Sprint("i64 ", t.Lanes()/2)) // the low half is free
	case broadcast:
		s.splat(body, s.scalar())
	case shuffle:
		var lanes []string
		for i := 0; i < len(s.name); i += 2 {
			lanes = append(lanes, strings.Replace(fmt.Sprint("i32 ", int(s.name[i])|int(s.name[i+1])<<8-1), "-1", "poison", 1))
		}
		s.line(body, t, "shufflevector %s, %[1]s, <%d x i32> <%s>", unknown(t), len(lanes), strings.Join(lanes, ", "))
	case insertion:
		s.line(body, t, "insertelement %s, %s, %s", unknown(t), unknown(t.Elem()), s.laneNumber())
	case extraction:
		s.line(body, t, "extractelement %s, %s", unknown(t), s.laneNumber())
	case building:
		for i, x := 0, unknown(t); i < t.Lanes(); i++ {
			x = s.line(body, t, "insertelement %s, %s, i64 %d", x, s.scalar(), i)
		}
	case unpacking:
		for i, x := 0, whole(); i < t.Lanes(); i++ {
			s.line(body, t, "extractelement %s, i64 %d", x, i)
		}
	}
}

func (s *script) intrinsic() {
	result := s.t.String()
	if s.lane == 2 {
		result = fmt.Sprintf("{%s, %s}", s.t, s.types[1])
	}
	var operands []string
	for _, t := range s.types[s.lane:] {
		if t != (Type{}) {
			operands = append(operands, unknown(t.t))
		}
	}
	if slices.Contains([]string{"llvm.abs", "llvm.ctlz", "llvm.cttz"}, s.name) {
		operands = append(operands, "i1 false")
	}
	s.invoke(&s.body, "", result, s.name, operands...)
}

func (s *script) memory() {
	a, t, body := s.access, s.t, &s.body
	fields, pointer := max(1, a.Fields), ir.Ptr(a.AddrSpace, 64)
	wide, align := t, cmp.Or(a.Align, ir.CeilPow2(t.Elem().Bytes()))
	if fields > 1 {
		wide = t.WithLanes(fields * t.Lanes())
	}
	mask, names := fmt.Sprintf("%s splat (i1 true)", wide.AsBool()), [2]string{"load", "store"}
	if s.t = wide; a.Masked {
		mask = s.mask()
	}
	if a.Gathered {
		pointer, names = t.WithElem(pointer), [2]string{"gather", "scatter"}
	}
	address, aligned := unknown(pointer), fmt.Sprint("i32 ", align)
	if s.kind == store {
		x := unknown(t)
		if fields > 1 {
			x = s.invoke(body, "", wide.String(), fmt.Sprint("llvm.vector.interleave", fields), slices.Repeat([]string{x}, fields)...)
		}
		if a.Masked || a.Gathered {
			s.invoke(body, "", "void", "llvm.masked."+names[1], x, address, aligned, mask)
		} else {
			fmt.Fprintf(body, "store %s, %s, align %d\n", x, address, align)
		}
		return
	}
	var x string
	if a.Masked || a.Gathered {
		x = s.invoke(body, "", wide.String(), "llvm.masked."+names[0], address, aligned, mask, wide.String()+" zeroinitializer")
	} else {
		x = s.line(body, wide, "load %s, %s, align %d", wide, address, align)
	}
	if fields > 1 {
		s.invoke(body, "", "{"+strings.Join(slices.Repeat([]string{t.String()}, fields), ", ")+"}", fmt.Sprint("llvm.vector.deinterleave", fields), x)
	}
}
