package regalloc_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/codegen/regalloc"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/irgen"
)

var choices = []target.Choice{
	{Arch: "x86-64", CPU: "x86-64"}, {Arch: "x86-64", CPU: "skylake-avx512"},
	{Arch: "aarch64", CPU: "neoverse-n1"}, {Arch: "aarch64", CPU: "neoverse-v2"},
	{Arch: "armv7", CPU: "cortex-a9"},
}

func allocated(t *testing.T, choice target.Choice, seed uint64) *checker {
	targets, err := choice.Resolve("")
	if err != nil {
		t.Fatal(err)
	}
	options := irgen.Options{Control: true, Calls: true, Lanes: []int{0, 0, 4}, Size: 25, Live: int(seed % 40)}
	m, err := irgen.Generate(seed, options).For(choice.Layout(""))
	if err != nil {
		t.Fatal(err)
	}
	var f ir.Func
	f.CopyFrom(m.Lookup("f").Func)
	code := new(mach.Func)
	new(lower.Lowerer).Run(&f, targets.Base, lower.Options{Optimize: seed%3 != 0}, code)
	c := watch(code)
	new(regalloc.Allocator).Run(code)
	return c
}

func TestEveryUseFindsItsValue(t *testing.T) {
	for _, choice := range choices {
		for seed := range uint64(60) {
			if err := allocated(t, choice, seed).check(); err != nil {
				t.Fatalf("%s, seed %d: %v", choice.CPU, seed, err)
			}
		}
	}
}

func TestCheckerSeesALostReload(t *testing.T) {
	c := allocated(t, choices[0], 38)
	for _, b := range c.f.Order {
		c.f.Blocks[b].Insts = slices.DeleteFunc(c.f.Blocks[b].Insts, func(in *mach.Inst) bool {
			move, ok := c.transfers[in]
			return ok && move.from == mach.NoReg
		})
	}
	if c.check() == nil {
		t.Error("the checker accepts code without its reloads")
	}
}
