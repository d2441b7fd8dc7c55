package difftest

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

// laneType is a type of LLVM's, and its width.
type laneType struct {
	name string
	bits int
}

var laneTypes = []laneType{
	{"i1", 1}, {"i8", 8}, {"i16", 16}, {"i24", 24}, {"i32", 32}, {"i64", 64}, {"i128", 128},
	{"half", 16}, {"float", 32}, {"double", 64},
}

// constant is a vector, or a scalar if it has no lanes, with the bits of each lane.
type constant struct {
	lane  laneType
	lanes int
	bits  []int64
}

func randomConstant(r *rand.Rand) constant {
	counts := []int{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8}
	c := constant{lane: laneTypes[r.IntN(len(laneTypes))], lanes: counts[r.IntN(len(counts))]}
	for range max(1, c.lanes) {
		c.bits = append(c.bits, r.Int64N(1<<max(1, min(c.lane.bits-2, 62)))) // which as a float is no NaN
	}
	return c
}

func (c constant) typeName() string {
	if c.lanes == 0 {
		return c.lane.name
	}
	return fmt.Sprintf("<%d x %s>", c.lanes, c.lane.name)
}

// String returns the type and the value.
func (c constant) String() string {
	var lanes []string
	for _, bits := range c.bits {
		lanes = append(lanes, fmt.Sprintf("%s bitcast (i%d %d to %[1]s)", c.lane.name, c.lane.bits, bits))
	}
	if c.lanes == 0 {
		return lanes[0]
	}
	return fmt.Sprintf("%s <%s>", c.typeName(), strings.Join(lanes, ", "))
}

// check returns the instructions that report a function unless a value is the constant.
func (c constant) check(value string, function int) (text string) {
	for i, bits := range c.bits {
		lane, name := value, fmt.Sprint(value, ".", i)
		if c.lanes > 0 {
			lane = name
			text += fmt.Sprintf("%s = extractelement %s %s, i32 %d\n", lane, c.typeName(), value, i)
		}
		text += fmt.Sprintf(`%s.bits = bitcast %s %s to i%d
%[1]s.same = icmp eq i%[4]d %[1]s.bits, %[5]d
%[1]s.ok = zext i1 %[1]s.same to i32
call void @expect(i32 %[1]s.ok, i32 %[6]d)
`, name, c.lane.name, lane, c.lane.bits, bits, function)
	}
	return text
}

// vectorCalls returns a module whose function @OURS calls those of @THEIRS, and which defines the same for them to
// call. It also returns the signature of each.
func vectorCalls(seed uint64, functions int) (module string, heads []string) {
	r := rand.New(rand.NewPCG(seed, 1))
	var code, calls strings.Builder
	for n := range functions {
		var params, types, args []string
		checks, result := "", randomConstant(r)
		for i := range 1 + r.IntN(12) {
			c, name := randomConstant(r), fmt.Sprint("%a", i)
			for i > 0 && c.lanes == 3 && c.lane.bits == 32 { // llc 22 crashes if such an argument lies on the stack
				c = randomConstant(r)
			}
			params, types = append(params, c.typeName()+" "+name), append(types, c.typeName())
			args, checks = append(args, c.String()), checks+c.check(name, n)
		}
		if n%4 == 3 { // on ARMv7 this puts everything in core registers
			params, types = append(params, "..."), append(types, "...")
		}
		returned, list := result.typeName(), strings.Join(types, ", ")
		heads = append(heads, fmt.Sprintf("%s (%s)", returned, list))
		fmt.Fprintf(&code, "declare %s @THEIRS%d(%s)\n", returned, n, list)
		fmt.Fprintf(&code, "define %s @OURS%d(%s) {\n%sret %s\n}\n",
			returned, n, strings.Join(params, ", "), checks, result)
		fmt.Fprintf(&calls, "%%r%d = call %s @THEIRS%[1]d(%[3]s)\n", n, heads[n], strings.Join(args, ", "))
		calls.WriteString(result.check(fmt.Sprint("%r", n), n))
	}
	return fmt.Sprintf("declare void @expect(i32, i32)\n%sdefine void @OURS() {\n%sret void\n}\n", &code, &calls), heads
}

const vectorMain = `#include <stdio.h>
void expect(int ok, int n) { if (!ok) printf("%d ", n); }
void weft(void), llc(void);
int main(void) { weft(); llc(); }
`

// No ABI says how vectors of odd sizes travel, but clang returns them as they are, so weft does as llc does.
func TestOddVectorsAgreeWithLLC(t *testing.T) {
	for platform, triple := range map[oracle.Platform]string{
		oracle.AArch64: "aarch64-linux-gnu", oracle.ARM: "armv7-linux-gnueabihf",
	} {
		for seed := *firstSeed; seed < *firstSeed+(*seeds+7)/8; seed++ {
			t.Run(fmt.Sprint(triple, "/", seed), func(t *testing.T) {
				t.Parallel()
				module, heads := vectorCalls(seed, 40)
				opts := compile.Optimized()
				if seed%2 == 0 {
					opts = compile.Options{}
				}
				opts.Target = target.Choice{Triple: triple}
				ours := Object(t, strings.NewReplacer("OURS", "weft", "THEIRS", "llc").Replace(module), opts)
				theirs := filepath.Join(t.TempDir(), "llc.o")
				mirrored := strings.NewReplacer("OURS", "llc", "THEIRS", "weft").Replace(module)
				oracle.Run(t, mirrored, oracle.LLVM(t, "llc"),
					"-O1", "-mtriple="+triple, "-mattr=+neon", "-relocation-model=pic", "-filetype=obj", "-o", theirs)
				program := platform.Link(t, Source(t, vectorMain), ours, theirs)
				wrong := " " + oracle.Run(t, "", platform.Command(t, program)...)
				for n, head := range heads {
					if strings.Contains(wrong, fmt.Sprintf(" %d ", n)) {
						t.Errorf("wrong values arrived in function %d: %s", n, head)
					}
				}
			})
		}
	}
}
