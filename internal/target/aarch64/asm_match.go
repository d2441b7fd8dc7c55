package aarch64

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// The assembler tries each form of a mnemonic in turn. It walks along the row's text and the input together: plain text
// must be the same in both, and each field reads what it would print.

// Instruction reads the rest of a statement, and emits it. Whoever writes an instruction vouches for the processor, so
// the function's features do not matter, and neither do the directives that change them.
func (t *Target) Instruction(a *asm.Assembler, word string) (known bool) {
	switch word {
	case ".arch", ".arch_extension", ".cpu", ".ltorg":
		a.Accept(a.Rest())
		return true
	case ".inst":
		for more := true; more; more = a.Accept(",") {
			a.Integer(4)
		}
		return true
	case "ldr":
		if isConstant := readConstantLoad(a); isConstant {
			return true
		}
	}
	mnemonic := word
	cond, isConditional := conditionNamed(strings.TrimPrefix(strings.TrimPrefix(word, "b"), "."))
	if isConditional && word[0] == 'b' {
		mnemonic = "b."
	} else if word == "b." {
		return false
	}
	forms := formsByMnemonic()[mnemonic]
	if len(forms) > 0 {
		match(a, word, forms, cond)
	}
	return len(forms) > 0
}

// match emits the first form that takes the operands, or refuses them where the closest form gives up.
func match(a *asm.Assembler, word string, forms []form, cond uint8) {
	start := a.Here()
	furthest := start
	for _, f := range forms {
		a.Rewind(start)
		r := reader{Assembler: a, in: f.inst(), reached: start}
		r.in.Cond = cond
		if ok := r.readRow(f.row()); !ok {
			furthest = max(furthest, r.reached)
			continue
		}
		if why := whyUnpredictable(&r.in); why != "" {
			a.FailAt(start, "the result is unpredictable: %s", why)
		}
		a.Emit(*table.Complete(&r.in), r.in.Operands...)
		return
	}
	a.FailAt(furthest, "%.40q does not take these operands, or is not supported with them", word)
}

// readConstantLoad takes "ldr x0, =number", and builds the number in the place of loading it.
func readConstantLoad(a *asm.Assembler) (found bool) {
	start, r := a.Here(), reader{Assembler: a}
	dst, v := r.register()
	found = v.isGeneral() && dst < zr && a.Accept(",") && a.Accept("=")
	if !found {
		a.Rewind(start)
		return false
	}
	bits := 32 << bit(v.letter == 'x', 0)
	start, n := a.Here(), a.Number()
	if !asm.Fits(n, bits) {
		a.FailAt(start, "%d does not fit in 4 bytes", n)
	}
	for _, step := range immediateSteps(nil, uint64(n)&ir.LowBits(bits)) {
		source := dst
		if step.Op == ORRI {
			source = zr
		}
		a.Emit(step, dst.Def(), source.Use())
	}
	return true
}

// reader tries to read the operands of one form into an instruction.
type reader struct {
	*asm.Assembler
	in      mach.Inst
	reached asm.Mark // the start of the last part that it tried
}

func (r *reader) readRow(row *fixed.Row) (ok bool) {
	isInMnemonic := true
	for i := range row.Parts {
		p := &row.Parts[i]
		text := p.Before
		if isInMnemonic {
			var hasEnded bool
			if _, text, hasEnded = strings.Cut(text, " "); !hasEnded {
				continue
			}
			isInMnemonic = false
		}
		if ok = r.readText(text) && r.readField(p); !ok {
			return false
		}
	}
	if len(r.in.Operands) > 0 && !row.Is(fixed.NoResult) && r.in.Operands[0].Role == mach.Use {
		r.in.Operands[0].Role = mach.Def
	}
	r.reached = r.Here()
	return r.AtEnd()
}

// readText reads the plain text of a row. A # may be left out.
func (r *reader) readText(text string) (ok bool) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		token := text[:max(1, strings.IndexAny(text+" ", " ,#[]{}/"))]
		text, r.reached = text[len(token):], r.Here()
		switch want, err := strconv.ParseInt(token, 10, 64); {
		case token == "#":
			r.Accept("#")
			ok = true
		case token == "0.0":
			ok = readZero(r, nil)
		case err == nil:
			_, ok = r.within(want, want)
		case token[0] >= 'a' && token[0] <= 'z':
			ok = r.AcceptWord(token)
		default:
			ok = r.Accept(token)
		}
		if !ok {
			return false
		}
	}
	return true
}

func (r *reader) readField(p *fixed.Part) (ok bool) {
	r.reached = r.Here()
	switch read := fieldReaders[p.Name]; {
	case p.Register != mach.NoReg:
		return r.readRegisters(p.Name)
	case read != nil:
		return read(r, p)
	case p.Accepts != nil:
		return r.readImmediate(p)
	}
	return p.Text == nil
}

func (r *reader) readRegisters(name string) (ok bool) {
	s := slotOf(name, &r.in)
	if s.viewIn == nil {
		r.in.Operands = append(r.in.Operands, r.in.Operands[0])
		return true
	}
	var first mach.Reg
	if s.isList() {
		first, ok = r.readList(s)
	} else {
		first, ok = r.registerAs(s.view, s.takesSP)
	}
	switch {
	case !ok:
	case s.isTied && s.place == 0:
		ok = first == r.in.Operands[0].Reg
	case s.limit() == vecLow:
		ok = number(first) < 16
	case strings.HasSuffix(name, "g"): // most instructions have three bits for a governing predicate
		ok = number(first) < 8
	}
	r.in.Operands = append(r.in.Operands, first.Use())
	return ok
}

// readList reads a pair of general registers, or vectors in braces: one by one, or as a range.
func (r *reader) readList(s slot) (first mach.Reg, ok bool) {
	follows := func(separator string, places uint8) bool {
		if found := r.Accept(separator); !found {
			return false
		}
		next, ok := r.registerAs(s.view, false)
		return ok && next == following(first, places)
	}
	if s.isGeneral() {
		first, ok = r.registerAs(s.view, false)
		return first, ok && number(first)%2 == 0 && follows(",", 1)
	}
	if found := r.Accept("{"); !found {
		return first, false
	}
	first, ok = r.registerAs(s.view, false)
	if r.Peek() == '-' {
		return first, ok && follows("-", s.count-1) && r.Accept("}")
	}
	for i := uint8(1); i < s.count; i++ {
		ok = ok && follows(",", i)
	}
	return first, ok && r.Accept("}")
}

// whyUnpredictable returns how an access uses one register in two ways that the architecture leaves open, if it does.
func whyUnpredictable(in *mach.Inst) string {
	row, base := table.Row(in.Op), in.Operand(mach.Base)
	if base == nil {
		return ""
	}
	has := func(operands []mach.Operand, r mach.Reg) bool {
		return slices.ContainsFunc(operands, func(o mach.Operand) bool { return o.Reg == r && o.Role < mach.Base })
	}
	isExclusiveStore := row.Is(fixed.Stores) && !row.Is(fixed.Loads|fixed.NoResult)
	loadsPair := !row.Is(fixed.Stores) && row.Is(fixed.Loads) && strings.Contains(row.Text, "a>, ")
	switch first := in.Operands[0].Reg; {
	case in.Form&(preIndexed|postIndexed) != 0 && has(in.Operands, base.Reg):
		return "the address that moves on is also the data"
	case isExclusiveStore && (first == base.Reg || has(in.Operands[1:], first)):
		return "the status is also a source"
	case loadsPair && has(in.Operands[1:], first):
		return "both halves go to one register"
	}
	return ""
}
