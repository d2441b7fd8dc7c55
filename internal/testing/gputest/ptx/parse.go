// Package ptx interprets the PTX that weft and llc write. Each thread runs until it needs the others, at a barrier
// or an exchange between lanes. Every space has addresses of its own, and an access must be aligned and in bounds.
package ptx

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

type function struct {
	params, results []variable
	code            []instruction
	labels          map[string]int
	registers       map[string]int
	frameSize       uint64
}

// variable is a place in a frame, where the parameters lie too, or in the memory of a space.
type variable struct {
	space        string
	offset, size uint64
}

type instruction struct {
	text     string
	name     string
	suffixes []string
	// kinds are the types among the suffixes.
	kinds    []kind
	guard    *operand
	operands []operand
}

// kind is a type, such as s32.
type kind struct {
	family byte
	gputest.Width
}

func (in *instruction) has(suffix string) bool { return slices.Contains(in.suffixes, suffix) }

type operand struct {
	register int    // 1 + its number, or 0
	name     string // of a label, a global or a special register
	local    *variable
	value    uint64 // a constant, or an offset
	inverted bool
	list     []operand
}

var (
	comment     = regexp.MustCompile(`//.*|(?m)^\.(version|target|address_size).*`)
	heading     = regexp.MustCompile(`^(?:\.\w+\s+)*\.(?:entry|func)\s*(?:\(([^)]*)\))?\s*([\w$]+)\s*(?:\(([^)]*)\))?[^;{]*([;{])`)
	declaration = regexp.MustCompile(`(?s)^(?:\.(?:visible|weak|extern)\s+)?\.(\w+)\s+(?:\.align\s+(\d+)\s+)?\.[a-z](\d+)\s+(?:\.ptr.*\.align \d+\s+)?([\w$]+)(?:\[(\d*)\])?\s*(?:=\s*\{?([^}]*)\}?)?$`)
	label       = regexp.MustCompile(`^([\w$]+)\s*:`)
	typeName    = regexp.MustCompile(`^[bsuf]\d+$`)
	anOperand   = regexp.MustCompile(`\{[^}]*\}|\([^)]*\)|[^,\s]+`)
	special     = regexp.MustCompile(`^(%n?(tid|ctaid)\.[xyz]|%laneid|WARP_SZ)$`)
)

func number(text string) uint64 {
	if strings.HasPrefix(text, "0f") || strings.HasPrefix(text, "0d") {
		text = "0x" + text[2:]
	}
	digits, negative := strings.CutPrefix(strings.TrimSuffix(text, "U"), "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		gputest.Fail("%v", err)
	}
	if negative {
		return -n
	}
	return n
}

// load adds the functions and the variables of a module.
func (m *machine) load(text string) {
	for text = strings.TrimSpace(comment.ReplaceAllString(text, "")); text != ""; text = strings.TrimSpace(text) {
		if parts := heading.FindStringSubmatch(text); parts == nil {
			var statement string
			statement, text, _ = strings.Cut(text, ";")
			m.declare(statement, nil, nil)
		} else if text = text[len(parts[0]):]; parts[4] == "{" {
			text = m.loadFunction(parts[2], parts[1], parts[3], text)
		}
	}
}

// declare makes room for a variable, which in a function's frame goes into names.
func (m *machine) declare(text string, f *function, names map[string]*variable) *variable {
	parts := declaration.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		gputest.Fail("cannot read the declaration %q", text)
	}
	unit := number(parts[3]) / 8
	v := &variable{space: parts[1], size: unit * number(cmp.Or(parts[5], "1"))}
	align := max(unit, number(cmp.Or(parts[2], "1")))
	place := func(end *uint64) {
		if v.offset = (*end + align - 1) &^ (align - 1); v.offset&align == 0 { // no better than it asks
			v.offset += align
		}
		*end = v.offset + v.size
	}
	switch v.space {
	case "param", "local":
		place(&f.frameSize)
		names[parts[4]] = v
		return v
	case "shared":
		place(&m.sharedSize)
	default:
		bytes := make([]byte, v.size)
		v.offset = m.memory.Map(bytes) - windows[v.space]
		for i, value := range anOperand.FindAllString(parts[6], -1) {
			gputest.Put(bytes[uint64(i)*unit:][:unit], m.initialValue(value))
		}
	}
	if !strings.HasPrefix(text, ".extern") {
		m.variables[parts[4]] = v
	}
	return v
}

func (m *machine) initialValue(text string) uint64 {
	text, addend, _ := strings.Cut(text, "+")
	if text[0] <= '9' && text[0] != '$' {
		return number(text)
	}
	name, generic := strings.CutPrefix(strings.TrimSuffix(text, ")"), "generic(")
	address := m.addressOf(name) + number(cmp.Or(addend, "0"))
	if generic {
		address += windows[m.variables[name].space]
	}
	return address
}

func (m *machine) loadFunction(name, results, params, text string) (rest string) {
	f := &function{labels: map[string]int{}, registers: map[string]int{}}
	names := map[string]*variable{}
	list := func(text string) (all []variable) {
		for one := range strings.FieldsFuncSeq(strings.TrimSpace(text), func(r rune) bool { return r == ',' }) {
			all = append(all, *m.declare(one, f, names))
		}
		return all
	}
	f.params, f.results, m.functions[name] = list(params), list(results), f
	for depth := 1; depth > 0; {
		text = strings.TrimSpace(text)
		if change, isBrace := map[byte]int{'{': 1, '}': -1}[text[0]]; isBrace {
			depth, text = depth+change, text[1:]
			continue
		}
		if parts := label.FindStringSubmatch(text); parts != nil {
			f.labels[parts[1]], text = len(f.code), text[len(parts[0]):]
			continue
		}
		var statement string
		switch statement, text, _ = strings.Cut(text, ";"); strings.Fields(statement)[0] {
		case ".reg":
			if fields := strings.Fields(statement); !strings.HasPrefix(fields[2], "%") {
				f.registers[fields[2]] = cmp.Or(f.registers[fields[2]], len(f.registers)+1)
			}
		case ".pragma", ".callprototype":
		case ".param", ".local", ".shared":
			m.declare(statement, f, names)
		default:
			f.code = append(f.code, f.parse(statement, names))
		}
	}
	return text
}

func (f *function) parse(text string, names map[string]*variable) instruction {
	in, words := instruction{text: text}, anOperand.FindAllString(text, -1)
	if guard, guarded := strings.CutPrefix(words[0], "@"); guarded {
		in.guard, words = new(f.parseOperand(guard, names)), words[1:]
	}
	in.suffixes = strings.Split(words[0], ".")
	in.name, in.suffixes = in.suffixes[0], in.suffixes[1:]
	for _, suffix := range in.suffixes {
		if typeName.MatchString(suffix) {
			in.kinds = append(in.kinds, kind{suffix[0], gputest.Width(number(suffix[1:]))})
		} else if suffix == "pred" {
			in.kinds = append(in.kinds, kind{'b', 1})
		}
	}
	for _, word := range words[1:] {
		in.operands = append(in.operands, f.parseOperand(word, names))
	}
	return in
}

func (f *function) parseOperand(text string, names map[string]*variable) (o operand) {
	if text[0] == '{' || text[0] == '(' {
		o.list = []operand{}
		for _, member := range anOperand.FindAllString(text[1:len(text)-1], -1) {
			o.list = append(o.list, f.parseOperand(member, names))
		}
		return o
	}
	text, o.inverted = strings.CutPrefix(strings.Trim(text, "[]"), "!")
	text, offset, _ := strings.Cut(text, "+")
	switch o.value = number(cmp.Or(offset, "0")); {
	case text[0] == '-' || text[0] >= '0' && text[0] <= '9':
		o.value += number(text)
	case names[text] != nil:
		o.local = names[text]
	case text[0] == '%' && !special.MatchString(text) || f.registers[text] != 0 || text == "_":
		f.registers[text] = cmp.Or(f.registers[text], len(f.registers)+1)
		o.register = f.registers[text]
	default:
		o.name = text
	}
	return o
}
