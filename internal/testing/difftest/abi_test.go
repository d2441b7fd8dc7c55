package difftest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

var platforms = []oracle.Platform{oracle.X86, oracle.AArch64, oracle.ARM}

// cType is a C type, and the ways from a value of it to each of its numbers.
type cType struct {
	name   string
	leaves []string
	// promoted is false for a type that a variadic call would change.
	promoted bool
}

// signatures writes C in which each of two compilers calls the other's functions, and checks what arrives.
type signatures struct {
	*rand.Rand
	types                []cType
	header, code, checks strings.Builder
}

func newSignatures(seed uint64, platform oracle.Platform) *signatures {
	s := &signatures{Rand: rand.New(rand.NewPCG(seed, 0))}
	s.header.WriteString("#include <stdarg.h>\nvoid wrong(int);\n")
	s.header.WriteString("typedef int v2 __attribute__((vector_size(8))); typedef float v4 __attribute__((vector_size(16)));\n")
	for _, name := range []string{"signed char", "unsigned char", "short", "unsigned short", "float"} {
		s.types = append(s.types, cType{name, []string{""}, false})
	}
	for _, name := range []string{"int", "long long", "double", "long double"} {
		s.types = append(s.types, cType{name, []string{""}, true})
	}
	s.types = append(s.types, cType{"v2", []string{"[0]", "[1]"}, true}, cType{"v4", []string{"[0]", "[3]"}, true})
	if platform != oracle.ARM {
		s.types = append(s.types, cType{"__int128", []string{""}, false})
	}
	if platform != oracle.X86 {
		s.addArmTypes()
	}
	for n := range 14 {
		record := cType{name: fmt.Sprint("struct s", n), promoted: true}
		fmt.Fprintf(&s.header, "%s {", record.name)
		for field, t := 0, s.any(); field == 0 || s.IntN(3) > 0 && len(record.leaves) < 12; field++ {
			if s.IntN(2) == 0 {
				t = s.any()
			}
			fmt.Fprintf(&s.header, " %s f%d;", t.name, field)
			for _, leaf := range t.leaves {
				record.leaves = append(record.leaves, fmt.Sprint(".f", field, leaf))
			}
			record.promoted = record.promoted && t.name != "__int128"
		}
		s.header.WriteString(" };\n")
		s.types = append(s.types, record)
	}
	return s
}

// addArmTypes adds vectors of one lane, and aggregates of floats that are aligned more than their members.
// On x86 gcc and clang disagree on the former.
func (s *signatures) addArmTypes() {
	s.header.WriteString(`typedef long long v1 __attribute__((vector_size(8)));
typedef struct { _Alignas(16) float x; float y, z, w; } point;
typedef struct { _Alignas(8) float x; float y; } pair;
`)
	s.types = append(s.types, cType{"v1", []string{"[0]"}, true},
		cType{"point", []string{".x", ".w"}, false}, cType{"pair", []string{".x", ".y"}, false})
}

func (s *signatures) any() cType { return s.types[s.IntN(len(s.types))] }

// value returns the statements that fill a variable, and those that check it.
func (s *signatures) value(t cType, name string, function int) (fill, check string) {
	fill = t.name + " " + name + " = {0};"
	for _, leaf := range t.leaves {
		number := fmt.Sprintf("(__typeof__(%s%s))%d", name, leaf, s.IntN(1<<17)-1<<16)
		fill += fmt.Sprintf(" %s%s = %s;", name, leaf, number)
		check += fmt.Sprintf(" if (%s%s != %s) wrong(%d);", name, leaf, number, function)
	}
	return fill + "\n", check + "\n"
}

func (s *signatures) add(n int) {
	count, result := s.IntN(14), s.any()
	fixed := count
	if count > 1 && s.IntN(3) == 0 {
		fixed = 1 + s.IntN(count-1)
	}
	var params, args []string
	var fills, checks string
	for i := range count {
		t, name := s.any(), fmt.Sprint("a", i)
		for i >= fixed-1 && fixed < count && !t.promoted {
			t = s.any()
		}
		fill, check := s.value(t, name, n)
		if i == fixed {
			params, checks = append(params, "..."), checks+fmt.Sprintf("va_list list; va_start(list, a%d);\n", i-1)
		}
		if i >= fixed {
			checks += fmt.Sprintf("%s %s = va_arg(list, %[1]s);", t.name, name)
		} else {
			params = append(params, t.name+" "+name)
		}
		args, fills, checks = append(args, name), fills+fill, checks+check
	}
	fill, check := s.value(result, "r", n)
	list := strings.Join(params, ", ")
	fmt.Fprintf(&s.code, "%s THEIRS(%d)(%s);\n%[1]s OURS(%[2]d)(%[3]s) {\n%s%sreturn r;\n}\n", result.name, n, list, checks, fill)
	fmt.Fprintf(&s.checks, "{\n%s%s r = THEIRS(%d)(%s);\n%s}\n", fills, result.name, n, strings.Join(args, ", "), check)
}

func (s *signatures) side(ours, theirs string) string {
	return fmt.Sprintf("#define OURS(n) %s##n\n#define THEIRS(n) %s##n\n%s%svoid %[1]s(void) {\n%[5]s}\n", ours, theirs, &s.header, &s.code, &s.checks)
}

const abiMain = `#include <stdio.h>
void wrong(int n) { printf("function %d\n", n); }
void weft(void);
int main(void) { weft(); gcc(); puts("done"); }
`

func TestCallsAgreeWithGCC(t *testing.T) {
	for _, platform := range platforms {
		for seed := *firstSeed; seed < *firstSeed+(*seeds+7)/8; seed++ {
			t.Run(fmt.Sprint(platform.Triple, "/", seed), func(t *testing.T) {
				t.Parallel()
				s := newSignatures(seed, platform)
				for n := range 40 {
					s.add(n)
				}
				opts := compile.Optimized()
				if seed%4 == 3 {
					opts = compile.Options{}
				}
				opts.Target = target.Choice{Triple: platform.Triple}
				ours := Object(t, FromC(t, platform, s.side("weft", "gcc"), fmt.Sprint("-O", seed%2*2)), opts)
				program := platform.Link(t, "-O1", "-w", "-Wno-psabi", Source(t, s.side("gcc", "weft")+abiMain), ours)
				if got := oracle.Run(t, "", platform.Command(t, program)...); got != "done\n" {
					t.Errorf("wrong values arrived in:\n%s", got)
				}
			})
		}
	}
}

func TestCsmithAgreesWithGCC(t *testing.T) {
	csmith, include := oracle.Csmith(t)
	for _, platform := range platforms {
		for _, seed := range []int{1, 2, 3, 5} { // these end at once
			t.Run(fmt.Sprint(platform.Triple, "/", seed), func(t *testing.T) {
				t.Parallel()
				path := Source(t, "")
				oracle.Run(t, "", "sh", "-c", `cd "${1%/*}" && exec "$0" --seed "$2" -o "$1"`, csmith, path, fmt.Sprint(seed))
				want := oracle.Run(t, "", platform.Command(t, platform.Link(t, "-w", "-I", include, path))...)
				opts := compile.Optimized()
				opts.Target = target.Choice{Triple: platform.Triple}
				source := FromC(t, platform, fmt.Sprintf("#include %q", path), "-I", include, "-O2", "-Xclang", "-disable-llvm-passes")
				if got := oracle.Run(t, "", platform.Command(t, platform.Link(t, Object(t, source, opts)))...); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
	}
}
