package irgen_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/ir/verify"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

var kinds = map[string]irgen.Options{
	"ordinary": {},
	"odd": {
		Elems: slices.Concat(irgen.OrdinaryElems, irgen.OddElems, irgen.LongElems),
		Lanes: slices.Concat(irgen.OrdinaryLanes, irgen.OddLanes),
	},
	"control": {Lanes: []int{0, 0, 4}, Control: true, Calls: true, Live: 5, Size: 40},
}

// Each program must have one possible outcome, which its text must have too.
func TestProgramsAreDefinedAndPrintFaithfully(t *testing.T) {
	for name, opts := range kinds {
		for seed := range uint64(150) {
			p := irgen.Generate(seed, opts)
			if refusal := ir.Catch(func() { verify.Func(p.Func) }); refusal != nil {
				t.Fatalf("%s %d: %v\n%s", name, seed, refusal, text.Dump(p.Func))
			}
			args := []interp.Arg{interp.Buffer(p.In), interp.Buffer(p.Out)}
			want := interp.Run(p.Func, interp.Options{}, args...)
			if want.Err != nil || want.Guessed {
				t.Fatalf("%s %d: error %v, guessed %t\n%s", name, seed, want.Err, want.Guessed, p.Text())
			}
			if at := slices.IndexFunc(want.Buffers[1].Unknown, func(bits byte) bool { return bits != 0 }); at >= 0 {
				t.Fatalf("%s %d: %v is not defined\n%s", name, seed, p.ResultAt(at), p.Text())
			}
			m, err := text.Parse(name, p.Text(), text.Options{})
			if err != nil {
				t.Fatalf("%s %d: %v", name, seed, err)
			}
			if err := interp.Run(m.Lookup("f").Func, interp.Options{}, args...).Refines(want); err != nil {
				t.Fatalf("%s %d: %v\n%s", name, seed, err, p.Text())
			}
		}
	}
}

func TestLLVMAcceptsPrograms(t *testing.T) {
	assembler := oracle.LLVM(t, "llvm-as")
	for _, opts := range kinds {
		opts.Size = 1000
		for seed := range uint64(3) {
			oracle.Run(t, irgen.Generate(seed, opts).Text(), assembler, "-disable-output")
		}
	}
}

func TestASeedGivesOneProgram(t *testing.T) {
	for name, opts := range kinds {
		a, b := irgen.Generate(7, opts), irgen.Generate(7, opts)
		if a.Text() != b.Text() || !slices.Equal(a.In, b.In) {
			t.Errorf("%s: two programs for one seed", name)
		}
	}
}
