package x86

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/testing/oracle"
)

// assembled returns the bytes of some instructions, and how weft prints them.
func assembled(target *Target, text string) (code []byte, printed string, refusal *ir.Refusal) {
	var c mach.Code
	refusal = ir.Catch(func() {
		f := asm.Module(&ir.Module{Assembly: []ir.AssemblyText{{Text: text}}}, target)
		for _, in := range f.Blocks[f.Assembled.Fragments[0].Block].Insts {
			target.Encode(&c, in)
			printed += string(target.Format(nil, in, anonymous{})) + "\n"
		}
	})
	return c.Bytes, printed, refusal
}

// readings has llvm-mc disassemble some pieces of code, each to a list of instructions.
func readings(t *testing.T, pieces [][]byte) []string {
	separator := []byte{0x0F, 0x05, 0x0F, 0x05}
	text := oracle.Disassembly(t, bytes.Join(pieces, separator), "-triple=x86_64")
	return strings.Split(text, "\tsyscall\n\tsyscall\n")
}

// agreeWithLLVM checks that each line means what it does to llvm-mc, in no more bytes.
func agreeWithLLVM(t *testing.T, lines []string, header string, flags ...string) {
	target := modelledTarget(t, "x86-64")
	theirs := oracle.Encodings(t, lines, append(flags, "-triple=x86_64")...)
	var differing []string
	var got, want [][]byte
	for i, line := range lines {
		ours, _, refusal := assembled(target, header+line)
		switch {
		case refusal != nil:
			t.Errorf("%s: %v", line, refusal)
		case len(ours) > len(theirs[i]) && ours[0] != 0xC4 && !strings.HasPrefix(line, "vpcmp"):
			// LLVM swaps operands to get a shorter VEX prefix, and has vpcmpeq to a mask without an immediate.
			t.Errorf("%s is % x, and not % x", line, ours, theirs[i])
		case !bytes.Equal(ours, theirs[i]):
			differing, got, want = append(differing, line), append(got, ours), append(want, theirs[i])
		}
	}
	ours, llvms := readings(t, got), readings(t, want)
	for i, line := range differing {
		if i >= len(ours) || !sameInstruction(ours[i], llvms[i]) {
			t.Errorf("%s is % x, and not % x", line, got[i], want[i])
		}
	}
}

// Every row is printed in every form, and must be read back as llvm-mc reads it.
func TestTheAssemblerAgreesWithLLVM(t *testing.T) {
	legacy := &Target{features: extensions.Without(everything.features, avx), vectorBytes: 16}
	var lines []string
	for _, target := range []*Target{legacy, everything} {
		for _, regs := range boundarySamples(target)[3:5] {
			for op := mach.FirstOpcode; int(op) < len(rows); op++ {
				for _, size := range target.sizesOf(op) {
					lines = append(lines, linesOf(target, op, size, &regs)...)
				}
			}
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	agreeWithLLVM(t, lines, "")
	if oracle.X86.IsNative() {
		oracle.Run(t, strings.Join(lines, "\n")+"\n", oracle.Tool(t, "as"), "-o", os.DevNull)
	}
}

func linesOf(target *Target, op mach.Opcode, size uint8, regs *sampleRegs) (lines []string) {
	r, forms := &rows[op], either(target == everything, assembledForms(op), target.formsOf(op))
	for _, form := range forms {
		in := target.sample(op, size, form, regs)
		if in.Ref.Kind != mach.NoRef {
			continue
		}
		lines = append(lines, string(target.Format(nil, in, anonymous{})))
		if target == everything && r.is(rounds|quiets) && form&inMemory == 0 && (size == 64 || r.is(only128)) {
			in.Form, in.Cond = in.Form|quiet, either(r.is(rounds), toNearest+2, onlyQuiet)
			lines = append(lines, string(target.Format(nil, in, anonymous{})))
		}
	}
	return lines
}

// Each mnemonic gets random operands. What weft takes must print as something that means the same to llvm-mc.
func TestRandomInstructionsAgreeWithLLVM(t *testing.T) {
	pool := strings.Fields(`%al %ah %sil %r9b %cx %r10w %eax %esp %r11d %rax %rbp %r15 %cl %xmm0 %xmm9 %xmm21 %ymm3
		%ymm30 %zmm4 %zmm17 %k0 %k5 %st %st(2) $0 $1 $-1 $127 $255 $-129 $65535 $0x80000000 $-0x80000000 (%rax) 64(%rsp)
		-8(%r13,%r12,2) 4(%rip) %gs:8 (%ebx,%ecx) (,%rdx,8) (%rdi,%xmm5,4) (%r8,%zmm20) 64(%rax){1to16} %zmm1{%k1}
		%xmm2{%k2}{z} (%rsi){%k3} {sae} {ru-sae}`)
	target, random := modelledTarget(t, "haswell"), rand.New(rand.NewPCG(1, 2))
	var printed []string
	for _, name := range slices.Sorted(maps.Keys(spellings())) {
		for range 60 {
			operands := make([]string, 1+random.IntN(3))
			for i := range operands {
				operands[i] = pool[random.IntN(len(pool))]
			}
			_, text, refusal := assembled(target, name+" "+strings.Join(operands, ", "))
			if refusal == nil && strings.Count(text, "\n") == 1 {
				printed = append(printed, strings.TrimSpace(text))
			}
		}
	}
	if len(printed) < 200 {
		t.Errorf("only %d instructions are taken", len(printed))
	}
	agreeWithLLVM(t, printed, "")
}

func linesIn(t testing.TB, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '|' })
}

func TestOtherSpellingsAgreeWithLLVM(t *testing.T) {
	att, intel := linesIn(t, "testdata/att.txt"), linesIn(t, "testdata/intel.txt")
	agreeWithLLVM(t, att, "")
	agreeWithLLVM(t, intel, ".intel_syntax noprefix\n", "-x86-asm-syntax=intel")

	// What weft prints of them means the same too.
	target := modelledTarget(t, "haswell")
	var printed []string
	for _, line := range att {
		if _, text, _ := assembled(target, line); strings.Count(text, "\n") == 1 {
			printed = append(printed, strings.TrimSpace(text))
		}
	}
	agreeWithLLVM(t, printed, "")
}

func TestWrongInstructionsAreRefused(t *testing.T) {
	target := modelledTarget(t, "haswell")
	for _, line := range linesIn(t, "testdata/wrong.txt") {
		if code, _, refusal := assembled(target, line); refusal == nil {
			t.Errorf("%s gives % x", line, code)
		}
	}
}
