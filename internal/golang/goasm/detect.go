package goasm

import (
	"fmt"
	"slices"
	"strings"
)

// The generated code asks the processor for itself. Importing golang.org/x/sys/cpu would add to the user's go.mod,
// and raise its version of Go to that of the newest x/sys.

const amd64Support = `
TEXT ·weftCPUID(SB), NOSPLIT, $0-20
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, a+8(FP)
	MOVL BX, b+12(FP)
	MOVL CX, c+16(FP)
	RET

TEXT ·weftXCR0(SB), NOSPLIT, $0-4
	XORL CX, CX
	XGETBV
	MOVL AX, saved+0(FP)
	RET
`

// In this text, @name stands for an imported package. Every processor with AVX2 and BMI2 also has LZCNT.
const detection = `
func weftDetect() uint8 {
	GUARD
	// has reports whether some bits are all set, and GODEBUG turns none of their features off.
	has := func(register, bits uint32, features string) bool {
		for _, feature := range @strings.Fields("all " + features) {
			if @strings.Contains(@os.Getenv("GODEBUG"), "cpu."+feature+"=off") {
				return false
			}
		}
		return register&bits == bits
	}
	if @runtime.GOARCH == "arm64" {
		DOTPROD
		return weftBase | weftNEON
	}
	leaves, _, _ := weftCPUID(0)
	_, _, basic := weftCPUID(1)
	if leaves < 7 || !has(basic, 1<<12|1<<22|1<<23|1<<27|1<<28|1<<29, "fma movbe popcnt osxsave avx f16c") {
		return weftBase
	}
	_, b, c := weftCPUID(7)
	switch saved := weftXCR0(); {
	case !has(saved, 0x06, "") || !has(b, 1<<3|1<<5|1<<8, "bmi1 avx2 bmi2"):
		return weftBase
	case !has(saved, 0xe0, "avx512") || !has(b, 1<<16|1<<17|1<<28|1<<30|1<<31, "avx512f avx512dq avx512cd avx512bw avx512vl"):
		return weftBase | weftAVX2
	case !has(c, 1<<1|1<<6|1<<8|1<<11|1<<12|1<<14, "avx512vbmi avx512vbmi2 avx512gfni avx512vnni avx512bitalg avx512vpopcntdq"):
		return weftBase | weftAVX2 | weftAVX512
	}
	return weftBase | weftAVX2 | weftAVX512 | weftVNNI
}

func weftCPUID(leaf uint32) (a, b, c uint32)

func weftXCR0() (saved uint32)
`

const dotProdDetection = `// Each of Apple's computers has dot products. Linux tells in pairs of words, of which 16 is AT_HWCAP.
		hasDotProd := @runtime.GOOS == "darwin"
		auxv, _ := @os.ReadFile("/proc/self/auxv")
		for ; len(auxv) >= 16; auxv = auxv[16:] {
			hasDotProd = hasDotProd || auxv[0] == 16 && has(uint32(auxv[10])<<16, 1<<20, "asimddp")
		}
		if hasDotProd {
			return weftBase | weftNEON | weftDotProd
		}`

// detectionText returns the Go code that finds the tiers. If some condition holds, it finds none that has a loop.
// The function imports a package of Go's library, and returns its name.
func detectionText(usesDotProd bool, disabledIf string, imports func(path string) string) string {
	text := "\n// The tiers are sets of features, for each of which there may be code.\nconst (\n"
	for _, t := range slices.Concat(amd64Tiers, arm64Tiers) {
		text += fmt.Sprintf("%s = %d\n", t.constant, t.bit)
	}
	text += ")\n" + detection
	dotProd, guard := "", ""
	if usesDotProd {
		dotProd = dotProdDetection + "\n"
	}
	text = strings.Replace(text, "DOTPROD\n", dotProd, 1)
	for _, path := range []string{"os", "runtime", "strings"} {
		text = strings.ReplaceAll(text, "@"+path, imports(path))
	}
	if disabledIf != "" {
		guard = "if " + disabledIf + " {\nreturn weftBase\n}\n"
	}
	return strings.Replace(text, "GUARD\n", guard, 1)
}

func hasDotProd(versions []version) bool {
	return slices.ContainsFunc(versions, func(v version) bool { return v.label == "dotprod" })
}
