package asm

import (
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The work that one text may take beyond workPerByte for each of its bytes. A step is a statement, or 16 bytes of data.
const (
	inlineWork  = 1 << 14
	moduleWork  = 1 << 22
	workPerByte = 4
)

// Assembler reads one text. A Machine reads its instructions through it.
type Assembler struct {
	// Intel says that instructions are in Intel's syntax. The Machine keeps it up to date.
	Intel bool

	f       *mach.Func
	machine Machine
	pos     ir.Pos // of the instructions that it makes

	text       string
	statements []span
	posAt      func(offset int) ir.Pos
	at, end    int // in the statement at hand
	depth      int
	work, most int

	sections
	symbols
	probe mach.Code
}

func newAssembler(f *mach.Func, text string, posAt func(int) ir.Pos, work int) *Assembler {
	a := &Assembler{f: f, machine: f.Target.(Machine), posAt: posAt, most: work + workPerByte*len(text)}
	a.text, a.statements = split(text, a.machine.Syntax().Comment)
	a.startSymbols(len(f.Assembled.Symbols))
	return a
}

func (a *Assembler) assemble() {
	a.run(a.statements)
	a.finishSymbols()
	a.finishSections()
}

func (a *Assembler) spend(steps int) {
	a.work += steps
	if a.work > a.most {
		a.Fail("this text expands to more than the limit of %d statements or 16 bytes of data", a.most)
	}
}

// run assembles some statements.
func (a *Assembler) run(statements []span) {
	for len(statements) > 0 {
		a.at, a.end = statements[0].start, statements[0].end
		statements = statements[1:]
		a.spend(1)
		a.labels()
		start := a.Here()
		switch {
		case a.AtEnd():
		case a.AcceptWord(".rept"):
			statements = a.repeat(start, statements)
		case a.AcceptWord(".if"):
			statements = a.choose(start, statements)
		default:
			a.statement()
			a.expectEnd()
		}
	}
}

func (a *Assembler) expectEnd() {
	if !a.AtEnd() {
		a.Fail("expected the end of the statement")
	}
}

// labels defines those that start the statement.
func (a *Assembler) labels() {
	for {
		start, name, isNumbered := a.Here(), "", isDigit(a.Peek())
		if a.Peek() == '"' {
			name = a.name()
		} else {
			name = a.Word()
		}
		switch {
		case name == "" || isNumbered && strings.Trim(name, digits) != "" || a.Peek() != ':':
			a.Rewind(start)
			return
		case isNumbered:
			a.defineNumbered(start, name)
		default:
			a.defineLabel(start, a.symbolNamed(start, name))
		}
		a.Expect(":")
	}
}

func (a *Assembler) statement() {
	start := a.Here()
	word := a.Word()
	if word != "" && a.Accept("=") {
		a.assign(start, word)
		return
	}
	lower := strings.ToLower(word)
	if directive := directives[lower]; directive != nil {
		directive(a)
		return
	}
	switch known := a.machine.Instruction(a, lower); {
	case known:
	case word == "":
		a.FailAt(start, "expected an instruction")
	case word[0] == '.':
		a.FailAt(start, "the directive %.60q is not supported", word)
	default:
		a.FailAt(start, "the instruction %.60q is unknown or not supported", word)
	}
}

// block returns the statements before the directive that closes a block, those of them that follow its .else, and those
// that follow the block.
func (a *Assembler) block(start Mark, statements []span, closer string) (body, otherwise, rest []span) {
	a.expectEnd()
	depth, middle := 0, -1
	for i, s := range statements {
		a.at, a.end = s.start, s.end
		a.spend(1)
		switch word := strings.ToLower(a.Word()); {
		case word == ".rept" || word == ".if":
			depth++
		case depth > 0 && (word == ".endr" || word == ".endif"):
			depth--
		case depth == 0 && word == ".else" && closer == ".endif":
			middle = i
		case word == closer && middle < 0:
			return statements[:i], nil, statements[i+1:]
		case word == closer:
			return statements[:middle], statements[middle+1 : i], statements[i+1:]
		}
	}
	a.FailAt(start, "this lacks its %s", closer)
	return nil, nil, nil
}

func (a *Assembler) repeat(start Mark, statements []span) (rest []span) {
	count := a.NumberWithin(0, int64(a.most))
	body, _, rest := a.block(start, statements, ".endr")
	a.spend(int(count))
	a.nest()
	for range count {
		a.run(body)
	}
	a.depth--
	return rest
}

func (a *Assembler) choose(start Mark, statements []span) (rest []span) {
	holds := a.Number() != 0
	body, otherwise, rest := a.block(start, statements, ".endif")
	if !holds {
		body = otherwise
	}
	a.nest()
	a.run(body)
	a.depth--
	return rest
}

// Emit appends an instruction of the target. The roles of its operands serve only to price it.
func (a *Assembler) Emit(in mach.Inst, operands ...mach.Operand) {
	emitted := a.add(in, operands...)
	if in.Ref.Kind != mach.NoRef { // it may be a jump, whose size is not known yet
		a.startRun()
		return
	}
	a.probe.Bytes = a.probe.Bytes[:0]
	a.machine.Encode(&a.probe, emitted)
	a.current.offset += int64(len(a.probe.Bytes))
}

func (a *Assembler) add(in mach.Inst, operands ...mach.Operand) *mach.Inst {
	in.Pos = a.pos
	emitted := a.f.NewInst(in, operands...)
	a.current.insts = append(a.current.insts, emitted)
	return emitted
}

// EmitBytes appends data.
func (a *Assembler) EmitBytes(data []byte) {
	a.spend(len(data) / 16)
	all, insts := &a.f.Assembled.Bytes, a.current.insts
	if len(insts) == 0 || insts[len(insts)-1].Op != mach.Bytes {
		a.add(mach.Inst{Op: mach.Bytes, Imm: int64(len(*all))})
		*all = append(*all, nil)
	}
	last := &(*all)[a.current.insts[len(a.current.insts)-1].Imm]
	*last = append(*last, data...)
	a.current.offset += int64(len(data))
}
