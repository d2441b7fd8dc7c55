package ir

// AssemblyText is a string of assembly in a module's source.
type AssemblyText struct {
	Text string
	Pos  Pos // of its opening quote
}

// PosAt returns the place of a byte of the text, whose escapes take more room in the source.
func (t AssemblyText) PosAt(source *Source, offset int) Pos {
	at := int(t.Pos) // the index of the byte after the quote
	if at == 0 || at > len(source.Text) {
		return t.Pos
	}
	for i := 0; i < min(offset, len(t.Text)) && at+1 < len(source.Text); i++ {
		switch {
		case source.Text[at] != '\\':
			at++
		case source.Text[at+1] == '\\':
			at += 2
		case t.Text[i] == '\\' && source.Text[at+1] != '5': // a backslash that escapes nothing
			at++
		default:
			at += 3
		}
	}
	return Pos(at + 1)
}

// Assembly is what an Asm instruction says beside its arguments.
//
// The instruction has an argument for each input and each indirect output, in order. Its result is the one direct
// output, or a struct of them. Once it is lowered, each operand has a Place: the arguments are then the inputs and the
// outputs in memory, and the result is a Tuple of the other outputs.
type Assembly struct {
	Template    AssemblyText
	Constraints string // as written
	Operands    []AsmOperand
	Clobbers    []string // names without their braces, such as "rax" or "memory"

	SideEffect  bool
	AlignsStack bool
	Intel       bool // the template is in Intel's syntax
}

// AsmOperand is what $0, $1 and so on stand for in a template.
type AsmOperand struct {
	Output   bool
	Indirect bool // its argument is the address of the value, whose type is the Pointee of that parameter
	Early    bool // it is written before all inputs are read
	// Alternatives has for each alternative the codes that the operand may meet: "r", "{ax}", or the number of the
	// output that an input is tied to. If it has fewer than another operand, its last one serves for the rest.
	Alternatives [][]string

	// These are set by lowering.
	Place  AsmPlace
	Code   string // the one that it meets
	Type   Type   // of its register
	TiedTo int    // 1 + the number of the output whose register an input shares
	Offset int64  // of an immediate from its symbol
}

// AsmPlace is where an operand of inline assembly is.
type AsmPlace uint8

// The places.
const (
	Unplaced AsmPlace = iota
	InRegister
	InMemory
	InText  // an immediate: a number or a symbol
	InFlags // an output that is a condition
)

// Assembly returns the template and the constraints of an Asm.
func (f *Func) Assembly(v Value) *Assembly { return f.Signature(v).Assembly }
