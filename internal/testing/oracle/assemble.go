package oracle

import (
	"strconv"
	"strings"
	"testing"
)

// Encodings has llvm-mc assemble instructions, one to a line, and returns the bytes of each.
// A byte that waits for a relocation is zero.
func Encodings(t testing.TB, lines []string, flags ...string) [][]byte {
	t.Helper()
	listing := Run(t, strings.Join(lines, "\n")+"\n", append([]string{LLVM(t, "llvm-mc"), "-show-encoding"}, flags...)...)
	var all [][]byte
	for line := range strings.Lines(listing) {
		if _, list, ok := strings.Cut(strings.TrimSpace(line), "encoding: ["); ok {
			var code []byte
			for item := range strings.SplitSeq(strings.TrimSuffix(list, "]"), ",") {
				n, _ := strconv.ParseUint(strings.NewReplacer("'", "", "A", "0").Replace(item), 0, 8)
				code = append(code, byte(n))
			}
			all = append(all, code)
		}
	}
	if len(all) != len(lines) {
		t.Fatalf("llvm-mc made %d instructions of %d", len(all), len(lines))
	}
	return all
}

// Disassembly returns llvm-mc's reading of some code.
func Disassembly(t testing.TB, code []byte, flags ...string) string {
	t.Helper()
	var numbers strings.Builder
	for _, b := range code {
		numbers.WriteString(strconv.Itoa(int(b)) + "\n") // a warning quotes its whole line
	}
	return Run(t, numbers.String(), append([]string{LLVM(t, "llvm-mc"), "-disassemble"}, flags...)...)
}
