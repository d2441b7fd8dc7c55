//go:build linux && amd64

package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/load"
)

// mathFunction is a function of the C library, and the greatest of the operands that it is timed on.
type mathFunction struct {
	name     string
	operands int
	results  int // that it stores
	greatest float64
}

func mathFunctions() (all []mathFunction) {
	add := func(names string, f mathFunction) {
		for f.name = range strings.FieldsSeq(names) {
			all = append(all, f)
		}
	}
	add("sin cos tan atan sinh cosh tanh exp exp2 exp10 expm1", mathFunction{operands: 1, greatest: 8})
	add("log log2 log10 log1p cbrt floor ceil trunc round rint nearbyint", mathFunction{operands: 1, greatest: 8})
	add("asin acos erf", mathFunction{operands: 1, greatest: 1})
	add("pow atan2 hypot fmod fmin fmax", mathFunction{operands: 2, greatest: 8})
	add("sincos", mathFunction{operands: 1, results: 2, greatest: 8})
	return all
}

// timeLibrary prints the cycles of a call of each function, among others that do not wait for it.
func (h *host) timeLibrary() {
	fmt.Printf("# Measured by internal/tools/timex86 on %s, with glibc and its libmvec.\n", describeCPU())
	fmt.Println("# The cycles of a call on a scalar, and on vectors of 128, 256 and 512 bits where it has those.")
	fmt.Print("issue ", h.Info().Model.IssueWidth)
	var names []string
	var probes []probe
	for _, f := range mathFunctions() {
		for _, elemBytes := range [...]int{8, 4} {
			name, data := f.name+map[int]string{4: "f"}[elemBytes], f.operandsOf(elemBytes)
			names, probes = append(names, "\n"+name), append(probes, f.probe(name, elemBytes, 1, data))
			for i, isa := range "bde" {
				lanes := 16 << i / elemBytes
				symbol := fmt.Sprintf("_ZGV%cN%d%s_%s", isa, lanes, strings.Repeat("v", f.operands), name)
				if load.System(symbol) != 0 && 16<<i <= h.widest() {
					names, probes = append(names, ""), append(probes, f.probe(symbol, elemBytes, lanes, data))
				}
			}
		}
	}
	for i, cycles := range h.timeEach(probes) {
		const loopCycles = 1 // of issue, for the instructions around the call
		fmt.Printf("%s %.0f", names[i], cycles-loopCycles)
	}
	fmt.Println()
}

// operandsOf returns memory with random floats or doubles.
func (f mathFunction) operandsOf(elemBytes int) []byte {
	data, random := mapMemory(dataBytes), rand.New(rand.NewPCG(1, 2))
	for at := 0; at < len(data); at += elemBytes {
		x := f.greatest * (0.02 + 0.97*random.Float64())
		if elemBytes == 4 {
			binary.LittleEndian.PutUint32(data[at:], math.Float32bits(float32(x)))
		} else {
			binary.LittleEndian.PutUint64(data[at:], math.Float64bits(x))
		}
	}
	return data
}

// callLoop calls a function on each of 64 values in turn, and on the next value if it takes two.
const callLoop = `
declare RESULT @CALLEE(PARAMETERS) nobuiltin

define void @loop(ptr %data, i64 %count) {
entry:
  %results = alloca [2 x TYPE]
  %second = getelementptr TYPE, ptr %results, i64 1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = and i64 %i, 63
  %p = getelementptr TYPE, ptr %data, i64 %index
  %q = getelementptr TYPE, ptr %p, i64 1
  %x = load TYPE, ptr %p
  %y = load TYPE, ptr %q
  call RESULT @CALLEE(ARGUMENTS) nobuiltin
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
`

func (f mathFunction) probe(symbol string, elemBytes, lanes int, data []byte) probe {
	t := map[int]string{4: "float", 8: "double"}[elemBytes]
	if lanes > 1 {
		t = fmt.Sprintf("<%d x %s>", lanes, t)
	}
	result, arguments := t, []string{t + " %x", t + " %y"}[:f.operands]
	if f.results > 0 {
		result, arguments = "void", append(arguments, "ptr %results", "ptr %second")
	}
	list := strings.Join(arguments, ", ")
	source := strings.NewReplacer("RESULT", result, "CALLEE", symbol, "TYPE", t, "PARAMETERS", list, "ARGUMENTS", list)
	m, err := compile.Parse(symbol, source.Replace(callLoop), compile.Options{})
	check(err)
	image, err := load.Module(m, compile.Options{Optimize: true}, load.System, load.OwnPages)
	check(err)
	return probe{entry: image.Lookup("loop"), data: addressOf(data), count: 64, each: 1}.lengthened()
}
