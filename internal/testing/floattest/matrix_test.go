package floattest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/difftest"
	"github.com/weft/weft/internal/testing/oracle"
)

// machine is a CPU to run on.
type machine struct {
	platform oracle.Platform
	cpu      string
	lanes    []int // of the vectors that are tried beside scalars
	prints   bool  // the IR is printed and read again first
}

var machines = []machine{
	{oracle.X86, "x86-64", []int{2, 7}, false},
	{oracle.X86, "nehalem", []int{4}, true},
	{oracle.X86, "haswell", []int{3, 8}, false},
	{oracle.X86, "skylake-avx512", []int{2, 16}, false},
	{oracle.AArch64, "neoverse-n1", []int{2, 7}, false},
	{oracle.ARM, "cortex-a15", []int{4}, false},
	{oracle.ARM, "cortex-a9", nil, false},
}

func onEachMachine(t *testing.T, test func(t *testing.T, m machine, opts compile.Options)) {
	for _, m := range machines {
		t.Run(m.cpu, func(t *testing.T) {
			t.Parallel()
			m.platform.GCC(t)
			opts := compile.Optimized()
			opts.Target = target.Choice{Triple: m.platform.Triple, CPU: m.cpu}
			if m.platform == oracle.X86 {
				probe := "int main(void) { return !__builtin_cpu_supports(\"" + needs[m.cpu] + "\"); }"
				program := m.platform.Link(t, difftest.Source(t, probe))
				if _, err := oracle.Output("", m.platform.Command(t, program)...); err != nil {
					t.Skipf("this CPU lacks %s", needs[m.cpu])
				}
			}
			test(t, m, opts)
		})
	}
}

var needs = map[string]string{"x86-64": "sse2", "nehalem": "sse4.2", "haswell": "avx2", "skylake-avx512": "avx512vl"}

func TestOrder(t *testing.T) {
	source, err := os.ReadFile("testdata/order.ll")
	if err != nil {
		t.Fatal(err)
	}
	onEachMachine(t, func(t *testing.T, m machine, opts compile.Options) {
		program := m.platform.Link(t, "testdata/order.c", difftest.Object(t, string(source), opts))
		if out := oracle.Run(t, "", m.platform.Command(t, program)...); out != "" {
			t.Errorf("constrained operations were:\n%s", out)
		}
	})
}

var allOperations = sync.OnceValue(func() []operation {
	return operations([]ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double, ir.FP80, ir.FP128})
})

// function is an operation on some lanes. In memory, lanes take whole bytes and operands follow one another.
type function struct {
	operation
	lanes int
}

func (m machine) functions() (all []function) {
	for _, op := range allOperations() {
		types := append([]ir.Type{op.result}, op.operands...)
		if slices.Contains(types, ir.FP80) && m.platform != oracle.X86 ||
			slices.Contains(types, ir.FP128) && m.platform == oracle.ARM {
			continue
		}
		all = append(all, function{op, 1})
		isOdd := func(t ir.Type) bool { return t.Bits() > 64 || t == ir.Int(40) || t == ir.BFloat }
		hasVectorForm := op.expect != nil && op.name[0] != 'l' // lrint and its like have none
		if hasVectorForm && !slices.ContainsFunc(types, isOdd) {
			for _, lanes := range m.lanes {
				all = append(all, function{op, lanes})
			}
		}
	}
	return all
}

func (f function) typeOf(elem ir.Type) ir.Type {
	if f.lanes == 1 {
		return elem
	}
	return ir.Vector(f.lanes, elem)
}

func (f function) String() string {
	return fmt.Sprintf("%s %s %s-> %s", f.name, f.typeOf(f.operands[0]), f.metadata, f.result)
}

func (f function) text(name string) string {
	var body strings.Builder
	fmt.Fprintf(&body, "define void @%s(ptr %%out, ptr %%in) strictfp {\n", name)
	arguments, offset := "", 0
	for i, elem := range f.operands {
		t := f.typeOf(elem)
		fmt.Fprintf(&body, "%%p%d = getelementptr i8, ptr %%in, i32 %d\n", i, offset)
		if elem == ir.I1 {
			fmt.Fprintf(&body, "%%b = load %s, ptr %%p0\n%%x0 = trunc %[1]s %%b to %s\n", t.WithBits(8), t)
		} else {
			fmt.Fprintf(&body, "%%x%d = load %s, ptr %%p%[1]d, align 1\n", i, t)
		}
		arguments += fmt.Sprintf("%s %%x%d, ", t, i)
		offset += f.lanes * elem.Bytes()
	}
	t := f.typeOf(f.result)
	// The suffix stands for the types, which weft takes from the call.
	arguments += f.metadata + `metadata !"fpexcept.strict"`
	fmt.Fprintf(&body, "%%r = call %s @llvm.experimental.constrained.%s.i0(%s) strictfp\n", t, f.name, arguments)
	if f.result == ir.I1 {
		fmt.Fprintf(&body, "%%z = zext %s %%r to %s\nstore %[2]s %%z, ptr %%out\n", t, t.WithBits(8))
	} else {
		fmt.Fprintf(&body, "store %s %%r, ptr %%out\n", t)
	}
	return body.String() + "ret void\n}\n"
}

// inC returns the C function that calls the library as the operation does.
func (f function) inC(name string) string {
	names := map[ir.Type]string{ir.Float: "float", ir.Double: "double", ir.I32: "int"}
	var arguments []string
	for i, t := range f.operands {
		arguments = append(arguments, fmt.Sprintf("*(%s *)(in + %d)", names[t], i*f.result.Bytes()))
	}
	return fmt.Sprintf("void %s(void *out, const void *in) { *(%s *)out = %s(%s); }\n",
		name, names[f.result], f.library, strings.Join(arguments, ", "))
}

// trial is one call of a function. A vector has the input in one lane, and in the others what raises nothing.
type trial struct {
	function
	input []number
	lane  int
}

func (f function) trials() (all []trial) {
	step := 1
	if f.lanes > 1 {
		step = 5
	}
	for i := 0; i < len(f.inputs); i += step {
		all = append(all, trial{f, f.inputs[i], len(all) % f.lanes})
	}
	return all
}

func appendBits(out []byte, t ir.Type, n number) []byte {
	bits := encode(t, n).FillBytes(make([]byte, t.Bytes()))
	slices.Reverse(bits)
	return append(out, bits...)
}

func (c trial) appendRecord(out []byte, function int) []byte {
	harmless := number{Float: big.NewFloat(1)}
	if c.result == ir.I1 {
		harmless = number{Float: big.NewFloat(0)}
	}
	var in []byte
	for i, t := range c.operands {
		others := appendBits(nil, t, harmless)
		in = append(in, bytes.Repeat(others, c.lane)...)
		in = appendBits(in, t, c.input[i])
		in = append(in, bytes.Repeat(others, c.lanes-c.lane-1)...)
	}
	for _, field := range []int{function, len(in), c.lanes * c.result.Bytes()} {
		out = binary.LittleEndian.AppendUint16(out, uint16(field))
	}
	return append(out, in...)
}

// check compares what the driver wrote for one rounding mode with the reference.
func (c trial) check(e environment, out []byte) error {
	want, wantFlags := c.expect(e, c.input)
	size, raised := c.result.Bytes(), flags(out[len(out)-1])
	got := slices.Clone(out[c.lane*size:][:size])
	slices.Reverse(got)
	bits, right := new(big.Int).SetBytes(got), true
	switch {
	case wantFlags == anyFlags:
		return nil
	case !want.isNaN():
		right = bits.Cmp(encode(c.result, want)) == 0
	case c.result.IsFloat():
		quiet := encode(c.result, want)
		right = new(big.Int).And(bits, quiet).Cmp(quiet) == 0
	}
	if !right || raised != wantFlags {
		return fmt.Errorf("%s on %s, %s: got %#x and flags %05b, want %s and %05b",
			c.function, c.input, e.mode, bits, raised, want, wantFlags)
	}
	return nil
}

// link returns the driver for some functions. Function i has the number 2i, and its counterpart in C the next.
func (m machine) link(t *testing.T, functions []function, opts compile.Options) string {
	var source, c, table strings.Builder
	for i, f := range functions {
		name := fmt.Sprint("f", i)
		source.WriteString(f.text(name))
		c.WriteString("void " + name + "(void *, const void *);\n")
		if f.expect == nil {
			c.WriteString(f.inC("c" + name))
			table.WriteString(name + ", c" + name + ", ")
		} else {
			table.WriteString(name + ", 0, ")
		}
	}
	text := source.String()
	if m.prints {
		text = printed(t, text, opts)
		oracle.Run(t, text, oracle.LLVM(t, "llvm-as"), "-o", os.DevNull)
	}
	fmt.Fprintf(&c, "void (*const functions[])(void *, const void *) = {%s};\n", &table)
	list := difftest.Source(t, "#include <math.h>\n"+c.String())
	return m.platform.Link(t, "-fno-builtin", "testdata/driver.c", list, difftest.Object(t, text, opts))
}

func printed(t *testing.T, source string, opts compile.Options) string {
	var out strings.Builder
	module, err := compile.Parse("matrix.ll", source, opts)
	if err == nil {
		err = compile.Write(&out, module, compile.IR, opts)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestMatrix(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m machine, opts compile.Options) {
		functions := m.functions()
		var records []byte
		for i, f := range functions {
			for _, c := range f.trials() {
				records = c.appendRecord(records, 2*i)
				if f.expect == nil {
					records = c.appendRecord(records, 2*i+1)
				}
			}
		}
		command := m.platform.Command(t, m.link(t, functions, opts))
		out := bytes.NewBufferString(oracle.Run(t, string(records), command...))
		for _, f := range functions {
			var first error
			failures, size := 0, f.lanes*f.result.Bytes()+1
			for _, c := range f.trials() {
				if err := c.judge(m, out, size); err != nil {
					first, failures = cmp.Or(first, err), failures+1
				}
			}
			if failures > 0 {
				t.Errorf("%d inputs fail, such as %v", failures, first)
			}
		}
	})
}

// judge takes a trial's outcomes, of some bytes each, from the driver's output.
func (c trial) judge(m machine, out *bytes.Buffer, size int) (err error) {
	got := out.Next(len(modes) * size)
	if c.expect == nil {
		if want := out.Next(len(got)); !bytes.Equal(got, want) {
			return fmt.Errorf("%s on %s: got %x, but C gives %x", c.function, c.input, got, want)
		}
		return nil
	}
	for i, mode := range modes {
		err = cmp.Or(err, c.check(environment{mode, m.platform == oracle.X86}, got[i*size:][:size]))
	}
	return err
}
