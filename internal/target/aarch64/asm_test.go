package aarch64

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/testing/oracle"
)

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return append(out, 'f') }

func withEverything(t *testing.T) *Target {
	target, err := Arch{}.Target(mach.Spec{CPU: "neoverse-v2"})
	if err != nil {
		t.Fatal(err)
	}
	return target.(*Target)
}

// assembled returns the bytes of some instructions, and how weft prints them.
func assembled(target *Target, text string) (code []byte, printed string, refusal *ir.Refusal) {
	var c mach.Code
	refusal = ir.Catch(func() {
		f := asm.Module(&ir.Module{Assembly: []ir.AssemblyText{{Text: text}}}, target)
		for _, in := range f.Blocks[f.Assembled.Fragments[0].Block].Insts {
			target.Encode(&c, in)
			printed += string(target.Format(nil, in, anonymous{}))
		}
	})
	return c.Bytes, printed, refusal
}

var llvmFlags = []string{"-triple=aarch64", "-mattr=+all"}

// agreeWithLLVM checks that weft takes each line, and that both it and what weft prints of it are those bytes to llvm-mc.
func agreeWithLLVM(t *testing.T, lines []string) {
	target := withEverything(t)
	var texts []string
	var ours [][]byte
	for _, line := range lines {
		code, printed, refusal := assembled(target, line)
		if refusal != nil {
			t.Errorf("%s: %v", line, refusal)
			continue
		}
		texts, ours = append(texts, line, printed), append(ours, code, code)
	}
	for i, theirs := range oracle.Encodings(t, texts, llvmFlags...) {
		if !bytes.Equal(ours[i], theirs) {
			t.Errorf("%s is % x, and not % x", texts[i], ours[i], theirs)
		}
	}
}

// Package fixed checks the samples against llvm-mc, so this checks the assembler against it too.
func TestTheAssemblerReadsWhatIsPrinted(t *testing.T) {
	target := withEverything(t)
	for in := range target.Samples() {
		row := table.Row(in.Op)
		if accessesScalable := row.Needs&sve != 0 && row.Is(accessing); accessesScalable || in.Ref.Kind != mach.NoRef {
			continue
		}
		line := string(target.Format(nil, in, anonymous{}))
		got, _, refusal := assembled(target, line)
		if want := table.AppendWord(nil, in); refusal != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is % x, and not % x: %v", line, got, want, refusal)
		}
	}
}

// unusedAmount matches what LLVM encodes in another way that means the same: a shift by nothing, or of nothing.
var unusedAmount = regexp.MustCompile(`#0\]|#0, lsl`)

// Random words are disassembled, which gives the spellings and the operands that no sample has.
func TestDisassembledWordsAgreeWithLLVM(t *testing.T) {
	random, target := rand.New(rand.NewPCG(1, 2)), withEverything(t)
	var code []byte
	for _, row := range table.All() {
		for range 10 {
			noise := random.Uint32() & random.Uint32() & 0xC0FFFFFF
			code = binary.LittleEndian.AppendUint32(code, row.Bits^noise)
		}
	}
	var lines []string
	for line := range strings.Lines(oracle.Disassembly(t, code, llvmFlags...)) {
		line, _, _ = strings.Cut(line, "//")
		code, _, refusal := assembled(target, line+";nop") // a line may be empty
		if refusal == nil && len(code) == 8 && !unusedAmount.MatchString(line) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	if len(lines) < 3000 {
		t.Errorf("only %d instructions are taken", len(lines))
	}
	agreeWithLLVM(t, lines)
}

// Each mnemonic gets random operands. What weft takes, llvm-mc must take too.
func TestRandomOperandsAgreeWithLLVM(t *testing.T) {
	pool := strings.Split(`x0|x1|x30|xzr|sp|w0|w3|wzr|wsp|b1|h2|s3|s4|d4|d5|q5|v1.8b|v2.16b|v3.4h|v4.8h|v5.2s|v6.4s|v7.1d|`+
		`v8.2d|v9.b[15]|v17.h[7]|v2.h[8]|v3.s[3]|v4.d[2]|{v0.4s}|{v31.8b, v0.8b}|{v1.2d-v3.2d}|{v0.s, v2.s}[1]|#0|#1|#-1|`+
		`#32|#64|#4096|#0x10001|#0.0|#1.5|[x1]|[sp, #8]|[x1, #-8]!|[x0], #16|[x2], x3|[x1, w2, sxtw #3]|[xzr]|eq|`+
		`lsl #3|ror #1|uxtw|ish|fpcr|ctr_el0`, "|")
	random, target := rand.New(rand.NewPCG(3, 4)), withEverything(t)
	var lines []string
	for _, mnemonic := range slices.Sorted(maps.Keys(formsByMnemonic())) {
		for _, f := range formsByMnemonic()[mnemonic] {
			if f.row().Needs&sve != 0 || f.row().Is(accessing) && f.size == 1 {
				continue
			}
			lines = append(lines, mutations(target, f, pool, random)...)
		}
	}
	if len(lines) < 200 {
		t.Errorf("only %d instructions are taken", len(lines))
	}
	agreeWithLLVM(t, lines)
}

var (
	anOperand  = regexp.MustCompile(`\{.*?\}(\[\d+\])?|\[.*|[^ ,][^,]*`)
	onlyForGNU = regexp.MustCompile(`^fcmpe? .*#0$`)
)

// mutations returns what weft takes of a form's typical text with one operand replaced or added.
func mutations(target *Target, f form, pool []string, random *rand.Rand) (taken []string) {
	in := table.Sample(f.op, f.size, f.isFull, 1)
	mnemonic, rest, _ := strings.Cut(string(target.Format(nil, in, anonymous{})), "\t")
	for range 6 {
		operands := append(anOperand.FindAllString(rest, -1), "")
		operands[random.IntN(len(operands))] = pool[random.IntN(len(pool))]
		line := mnemonic + " " + strings.TrimSuffix(strings.Join(operands, ", "), ", ")
		_, printed, refusal := assembled(target, line)
		hasSymbol := in.Ref.Kind != mach.NoRef || strings.HasSuffix(printed, " f")
		if refusal == nil && !hasSymbol && !onlyForGNU.MatchString(line) {
			taken = append(taken, line)
		}
	}
	return taken
}

func linesIn(t testing.TB, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '|' })
}

func TestOtherSpellingsAgreeWithLLVM(t *testing.T) {
	agreeWithLLVM(t, linesIn(t, "testdata/spellings.txt"))
}

func TestWrongInstructionsAreRefused(t *testing.T) {
	target := withEverything(t)
	for _, line := range linesIn(t, "testdata/wrong.txt") {
		if code, _, refusal := assembled(target, line); refusal == nil {
			t.Errorf("%s gives % x", line, code)
		}
	}
}
