package x86_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

// constants has a value for each kind of constant in each variant. The second variant leaves no lane out of a mask.
var constants = map[string][2]int{"I": {1, 6}, "J": {0x4D, 3}, "X": {4, 8}, "R": {9, 4}, "S": {8, 4}}

var (
	shortVector = regexp.MustCompile(`(\d+)x(\w+)`)
	maskType    = regexp.MustCompile(`^i(8|16|32)$|i1>`)
)

// wrapper returns a function that calls an intrinsic on the inputs of compare.c, and stores what it gives.
func wrapper(name string, signature []string, variant int) string {
	spell := func(t string) string { return shortVector.ReplaceAllString(t, "<$1 x $2>") }
	intrinsic, result := signature[0], spell(signature[1])
	isIndexed := strings.Contains(intrinsic, "gather") || strings.Contains(intrinsic, "scatter")
	var body strings.Builder
	var args []string
	for i, param := range signature[2:] {
		t, kind, isConstant := strings.Cut(spell(param), "=")
		isMask := maskType.MatchString(t) && strings.Contains(intrinsic, "avx512.mask")
		area := 512*strings.Count(t, "float") + 1024*strings.Count(t, "double")
		value := fmt.Sprintf("%%x%d", i)
		fmt.Fprintf(&body, "  %%p%d = getelementptr i8, ptr %%in, i64 %d\n", i, area+64*i)
		switch {
		case isConstant:
			value = fmt.Sprint(constants[kind][variant])
		case t == "ptr" && result == "void":
			value = "%out"
		case t == "ptr":
			value = "%in"
		case isMask && variant == 1:
			value = map[bool]string{false: "-1", true: "splat (i1 true)"}[strings.HasSuffix(t, ">")]
		case isIndexed && i == 2 && strings.HasSuffix(t, ">"):
			fmt.Fprintf(&body, "  %%any = load %s, ptr %%p2\n", t)
			fmt.Fprintf(&body, "  %s = and %s %%any, splat (%s 31)\n", value, t, t[len(t)-4:len(t)-1])
		default:
			fmt.Fprintf(&body, "  %s = load %s, ptr %%p%d\n", value, t, i)
		}
		args = append(args, t+" "+value)
	}
	call := fmt.Sprintf("call %s @llvm.x86.%s(%s)", result, intrinsic, strings.Join(args, ", "))
	switch {
	case strings.HasSuffix(result, "x i1>"):
		wide := strings.Replace(result, "i1", "i8", 1)
		call = fmt.Sprintf("%%r = %s\n  %%w = sext %s %%r to %s\n  store %[3]s %%w, ptr %%out", call, result, wide)
	case result != "void":
		call = fmt.Sprintf("%%r = %s\n  store %s %%r, ptr %%out", call, result)
	}
	return fmt.Sprintf("define void @SIDE_%s(ptr %%in, ptr %%out) {\n%s  %s\n  ret void\n}\n", name, &body, call)
}

func writeFile(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func build(source string, form compile.Form, opts compile.Options) ([]byte, error) {
	m, err := compile.Parse("test.ll", source, opts)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = compile.Write(&out, m, form, opts)
	return out.Bytes(), err
}

func TestIntrinsicsAgreeWithLLVM(t *testing.T) {
	listing, err := os.ReadFile("testdata/intrinsics.txt")
	if err != nil {
		t.Fatal(err)
	}
	const halved = `^avx512\.((m(in|ax)|add|sqrt|vfmaddsub)\.p..512 .*=[RS]$|` +
		`(ps[lr][la][iv]?\.d|pternlog..|vpermilvar...)\.512)`
	for name, c := range map[string]struct {
		cpu, attr, names, lacks string
		firstVariant            int
	}{
		"EVEX":   {"icelake-client", "", ``, `^#`, 0},
		"VEX":    {"znver3", "", ``, `^#|512|gf2`, 0},
		"legacy": {"tremont", "", ``, `^#|avx|fma|bmi|\.256|\.512|ps2ph`, 0},
		"halves": {"haswell", "+avx512f", halved + `|^avx512.mask.(gather|scatter)\.`, `^#`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			opts := compile.Optimized()
			opts.Target = target.Choice{Triple: "x86_64-linux-gnu", CPU: c.cpu, Attr: c.attr}
			var source, names strings.Builder
			takes, skips := regexp.MustCompile(c.names), regexp.MustCompile(c.lacks)
			for i, line := range strings.Split(strings.TrimSpace(string(listing)), "\n") {
				isWanted := takes.MatchString(line) && !skips.MatchString(line)
				for variant := c.firstVariant; variant < 2 && isWanted; variant++ {
					signature := strings.Fields(line)
					name := fmt.Sprintf("%s_%d_%d", strings.ReplaceAll(signature[0], ".", "_"), i, variant)
					if variant == c.firstVariant || strings.Contains(line, "=") || strings.Contains(line, "mask") {
						source.WriteString(wrapper(name, signature, variant))
						fmt.Fprintf(&names, "EACH(%s)\n", name)
					}
				}
			}
			ours, err := build(strings.ReplaceAll(source.String(), "SIDE", "weft"), compile.Object, opts)
			if err != nil {
				t.Fatal(err)
			}
			if c.attr != "" { // LLVM's code uses AVX-512F, where weft's does not
				opts.Target.CPU = "skylake-avx512"
			}
			if !oracle.X86.IsNative() || !opts.Target.RunsHere() {
				t.Skip("this machine cannot run the code")
			}
			theirs := oracle.Run(t, strings.ReplaceAll(source.String(), "SIDE", "llvm"), oracle.LLVM(t, "llc"), "-O0",
				"-mtriple=x86_64-linux-gnu", "-mcpu="+c.cpu, "-mattr="+cmp.Or(c.attr, "+aes"),
				"-relocation-model=pic", "-filetype=obj")
			dir := t.TempDir()
			writeFile(t, dir, "names.h", []byte(names.String()))
			program := oracle.X86.Link(t, "-O0", "-I", dir, "../intrinsic/testdata/compare.c",
				writeFile(t, dir, "weft.o", ours), writeFile(t, dir, "llvm.o", []byte(theirs)))
			if wrong := oracle.Run(t, "", program); wrong != "" {
				t.Errorf("these differ from LLVM's:\n%s", wrong)
			}
		})
	}
}

// The parser knows no intrinsic's signature, so each rule must check what it relies on.
func TestIntrinsicsOfOtherTypesAreRefusedOrCompiled(t *testing.T) {
	listing, err := os.ReadFile("testdata/intrinsics.txt")
	if err != nil {
		t.Fatal(err)
	}
	others := strings.Fields("i32 ptr 3xi8 4xi1 16xfloat {i8,i32} i128 half 2xi32 4xi64 i8=J")
	opts := compile.Options{Target: target.Choice{Triple: "x86_64-linux-gnu", CPU: "icelake-client"}}
	for i, line := range strings.Split(strings.TrimSpace(string(listing)), "\n")[2:] {
		signature := strings.Fields(line)
		signature[1+i%(len(signature)-1)] = others[i%len(others)]
		if i%7 == 0 && len(signature) > 2 {
			signature = signature[:len(signature)-1]
		}
		_, err := build(wrapper("f", signature, 0), compile.Object, opts)
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s: %v", signature, err)
		}
	}
}
