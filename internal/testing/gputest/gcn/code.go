// Package gcn runs AMD's code objects on the ALU of MGPUSim's gfx942 emulator, which decodes the shared part of
// gfx900 and gfx90a too. It supplies the instructions which that lacks or gets wrong (vector.go, scalar.go,
// memory.go), reading them from llvm-objdump, and checks the rules that it ignores (verify.go).
package gcn

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sarchlab/mgpusim/v4/amd/insts"

	"github.com/weft/weft/internal/testing/gputest"
	"github.com/weft/weft/internal/testing/oracle"
)

// Code is a linked code object.
type Code struct {
	// Path is that of its file.
	Path string
	// Lenient lets a load that follows no other overwrite its own address or a store's, as llc's do.
	Lenient bool

	cpu     string
	image   []byte
	symbols map[string]uint64
	fixups  map[uint64]uint64 // the places of addresses, and what they point to
	insts   map[uint64]*instruction
}

// Link assembles and links the assembly for a processor.
func Link(t testing.TB, cpu, assembly string) *Code {
	t.Helper()
	object := filepath.Join(t.TempDir(), "kernels.o")
	c := &Code{Path: object + ".hsaco", cpu: cpu, symbols: map[string]uint64{}, fixups: map[uint64]uint64{}, insts: map[uint64]*instruction{}}
	oracle.Run(t, assembly, oracle.LLVM(t, "llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu="+cpu, "-filetype=obj", "-o", object)
	oracle.Run(t, "", oracle.LLVM(t, "ld.lld"), "-shared", object, "-o", c.Path)
	if err := c.load(); err != nil {
		t.Fatal(err)
	}
	for _, line := range listing.FindAllStringSubmatch(oracle.Run(t, "", oracle.LLVM(t, "llvm-objdump"), "-d", c.Path), -1) {
		address, _ := strconv.ParseUint(line[2], 16, 64)
		c.insts[address] = &instruction{text: line[1], size: uint64(len(line[3]) / 9 * 4)}
	}
	return c
}

var listing = regexp.MustCompile(`(?m)^\t(.*?) *// ([0-9A-F]+):((?: [0-9A-F]{8})+)`)

func (c *Code) load() error {
	whole, err := os.ReadFile(c.Path)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(strings.NewReader(string(whole)))
	if err != nil {
		return err
	}
	for _, segment := range file.Progs {
		if end := int(segment.Vaddr + segment.Memsz); segment.Type == elf.PT_LOAD {
			c.image = append(c.image, make([]byte, max(0, end-len(c.image)))...)
			copy(c.image[segment.Vaddr:], whole[segment.Off:][:segment.Filesz])
		}
	}
	symbols, err := file.DynamicSymbols()
	for _, s := range symbols {
		c.symbols[s.Name] = s.Value
	}
	if section := file.Section(".rela.dyn"); section != nil {
		const entrySize = 24
		for entry := whole[section.Offset:][:section.Size]; len(entry) > 0; entry = entry[entrySize:] {
			target := gputest.Get(entry[16:24])
			if symbol := gputest.Get(entry[12:16]); symbol != 0 {
				target += symbols[symbol-1].Value
			}
			c.fixups[gputest.Get(entry[:8])] = target
		}
	}
	return err
}

// Descriptor returns the 64 bytes from which a kernel is launched, or nil.
func (c *Code) Descriptor(kernel string) []byte {
	if at, ok := c.symbols[kernel+".kd"]; ok {
		return c.image[at:][:64]
	}
	return nil
}

// The numbers of registers: the scalar ones have those of the instruction set.
const (
	flatScratch = 102
	vcc         = 106
	exec        = 126
	firstVector = 256
)

// The high words of the generic addresses of shared and private memory.
const (
	sharedAperture  = 0x10000
	privateAperture = 0x20000
)

type instruction struct {
	text string
	size uint64

	name     string // without the encoding
	operands []operand
	results  int // how many of the first it writes
	options  map[string]int64
	// source is the width of the last type in the name.
	source  gputest.Width
	run     func(w *wave, in *instruction)
	decoded *insts.Inst
}

type operand struct {
	register, words   int // no words for a constant
	value             uint64
	literal           bool
	negated, absolute bool
}

func (o operand) isVector() bool { return o.register >= firstVector }

func (o operand) overlaps(other operand) bool {
	return max(o.register, other.register) < min(o.register+o.words, other.register+other.words)
}

var (
	registerName = regexp.MustCompile(`^([sv])\[?(\d+)(?::(\d+)\])?$`)
	spelledOut   = regexp.MustCompile(`lit\((\w+)\)`)
	option       = regexp.MustCompile(`^(\w+)[:(](.*?)\)?$`)
	lastType     = regexp.MustCompile(`_[fbiu](\d+)(_e32|_e64)?$`)
	writesTwo    = regexp.MustCompile(`^v_(.*_co_|div_scale|mad_.64|swap)`)
	writesNone   = regexp.MustCompile(`_store_|^ds_write|^s_(cmp|bitcmp|c?branch|setpc|nop|sleep|trap)`)
	specials     = map[string]operand{
		"vcc": {register: vcc, words: 2}, "vcc_lo": {register: vcc, words: 1}, "vcc_hi": {register: vcc + 1, words: 1},
		"exec": {register: exec, words: 2}, "exec_lo": {register: exec, words: 1}, "exec_hi": {register: exec + 1, words: 1},
		"flat_scratch_lo": {register: flatScratch, words: 1}, "flat_scratch_hi": {register: flatScratch + 1, words: 1},
		"src_shared_base": {value: sharedAperture << 32}, "src_private_base": {value: privateAperture << 32}, "off": {},
	}
)

func (in *instruction) parse() {
	words := strings.Fields(strings.ReplaceAll(spelledOut.ReplaceAllString(in.text, "$1"), ", ", " "))
	in.name, in.options, in.source = strings.TrimSuffix(strings.TrimSuffix(words[0], "_e32"), "_e64"), map[string]int64{}, 32
	if parts := lastType.FindStringSubmatch(in.name); parts != nil {
		width, _ := strconv.Atoi(parts[1])
		in.source = gputest.Width(width)
	}
	for _, word := range words[1:] {
		switch parts := option.FindStringSubmatch(word); {
		case word == "glc" || word == "sc0" || word == "sc1":
			in.options[word] = 1
		case parts != nil && parts[2][0] == '[': // a bit for each source
			for i, bit := range strings.Split(strings.Trim(parts[2], "[]"), ",") {
				in.options[parts[1]] |= int64(bit[0]-'0') << i
			}
		case parts != nil && !registerName.MatchString(word) && parts[1] != "neg":
			n, err := strconv.ParseInt(parts[2], 0, 64)
			if in.options[parts[1]] = n; err != nil {
				gputest.Fail("the option %s is not supplied", word)
			}
		default:
			in.operands = append(in.operands, in.parseOperand(word))
		}
	}
	switch isAtomic := strings.Contains(in.name, "_atomic_"); {
	case writesTwo.MatchString(in.name):
		in.results = 2
	case len(in.operands) == 0 || writesNone.MatchString(in.name) || isAtomic && in.options["glc"]+in.options["sc0"] == 0:
	case strings.HasPrefix(in.name, "ds_") && !strings.Contains(in.name, "_read") && !strings.Contains(in.name, "_rtn") && !strings.Contains(in.name, "permute"):
	default:
		in.results = 1
	}
}

func (in *instruction) parseOperand(text string) operand {
	if o, ok := specials[text]; ok {
		return o
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		o := operand{value: uint64(n), literal: strings.HasPrefix(text, "0x")}
		if o.literal && strings.HasSuffix(in.name, "_f64") && !strings.Contains(in.name, "class") && !strings.Contains(in.name, "ldexp") {
			o.value <<= 32
		}
		return o
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return operand{value: max(in.source, 16).Bits(x)}
	}
	inner, negated := strings.CutPrefix(text, "-")
	parts := registerName.FindStringSubmatch(strings.Trim(inner, "|"))
	if o, ok := specials[strings.Trim(inner, "|")]; ok {
		o.negated, o.absolute = negated, inner[0] == '|'
		return o
	} else if parts == nil {
		gputest.Fail("the operand %s is not supplied", text)
	}
	first, _ := strconv.Atoi(parts[2])
	last, _ := strconv.Atoi(parts[3])
	return operand{register: first + firstVector*int(gputest.Bit(parts[1] == "v")), words: max(1, last-first+1), negated: negated, absolute: inner[0] == '|'}
}
