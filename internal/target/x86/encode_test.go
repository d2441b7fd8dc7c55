package x86

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/testing/oracle"
)

type anonymous struct{}

func (anonymous) AppendRef(out []byte, _ mach.Ref) []byte { return append(out, 'f') }

// boundarySamples have the registers that need a prefix bit or a special address form, and each size of offset.
func boundarySamples(t *Target) []sampleRegs {
	top := xmm0 + 15
	if t.has(avx512) {
		top = xmm0 + 31
	}
	all := []sampleRegs{plainSample}
	for i, base := range []mach.Reg{rsp, rbp, r12, r13, rax, r15} {
		regs := plainSample
		regs.base, regs.disp = base, []int32{0, 0, 127, -128, 128, 64 * 127}[i]
		regs.imm = []int64{0, 1, 127, 5, 7, 2}[i]
		if i%2 == 1 {
			regs.gprs, regs.vectors = [4]mach.Reg{r15, r8, r12, rbp}, [4]mach.Reg{top, xmm0 + 8, top - 1, xmm0 + 9}
			regs.masks, regs.index, regs.vectorIndex = [4]mach.Reg{k0 + 7, k0 + 1, k0 + 6, k0 + 3}, r12, top-2
		}
		all = append(all, regs)
	}
	return all
}

func TestEncodingsAgreeWithLLVM(t *testing.T) {
	for _, cpu := range []string{"nehalem", "alderlake", "sapphirerapids"} {
		target := modelledTarget(t, cpu)
		var lines []string
		var ours [][]byte
		for _, regs := range boundarySamples(target) {
			for in := range target.samples(&regs) {
				hasUpper := slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return needsEVEX(o.Reg) })
				outOfReach := rows[in.Op].is(noEVEX) && hasUpper
				text := string(target.Format(nil, in, anonymous{}))
				if in.Ref.Kind == mach.NoRef && !outOfReach && !strings.ContainsAny(text, "\n;") {
					var code mach.Code
					target.Encode(&code, in)
					lines, ours = append(lines, text), append(ours, code.Bytes)
				}
			}
		}
		const triple = "-triple=x86_64"
		var differing [2][]byte
		for i, theirs := range oracle.Encodings(t, lines, triple) {
			if !bytes.Equal(theirs, ours[i]) {
				differing[0], differing[1] = append(differing[0], ours[i]...), append(differing[1], theirs...)
			}
		}
		// Some instructions have several encodings, which must then read alike.
		got := strings.Split(oracle.Disassembly(t, differing[0], triple), "\n")
		want := strings.Split(oracle.Disassembly(t, differing[1], triple), "\n")
		for i, line := range want {
			if i >= len(got) || !sameInstruction(got[i], line) {
				t.Fatalf("%s: %q is encoded as %q", cpu, line, got[min(i, len(got)-1)])
			}
		}
		if oracle.X86.IsNative() {
			oracle.Run(t, strings.Join(lines, "\n")+"\n", oracle.Tool(t, "as"), "-o", os.DevNull)
		}
	}
}

// sameInstruction overlooks the short forms of int $3 and of a shift by one, and the order of the operands
// of an exchange.
func sameInstruction(a, b string) bool {
	words := func(s string) []string {
		s, _, _ = strings.Cut(s, "#")
		all := strings.Fields(strings.NewReplacer("$1, ", "", ",", " ", "int\t$3", "int3").Replace(s))
		if strings.Contains(s, "xchg") {
			slices.Sort(all)
		}
		return all
	}
	return slices.Equal(words(a), words(b))
}
