package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

// operations returns a module whose functions each load, do one operation and store. Most of their types are not legal.
func operations() string {
	var module strings.Builder
	integers, floats := []string{"i8", "i16", "i32", "i64"}, []string{"float", "double"}
	for lanes := 2; lanes <= 32; lanes *= 2 {
		add := func(elem, result, operation string) {
			from, to := fmt.Sprintf("<%d x %s>", lanes, elem), fmt.Sprintf("<%d x %s>", lanes, result)
			fmt.Fprintf(&module, "define void @f%d(ptr %%p, ptr %%q) {\n%%x = load %s, ptr %%p, align 1\n%%y = load %[2]s, ptr %%q, align 1\n%%r = %s\nstore %s %%r, ptr %%p, align 1\nret void\n}\n",
				module.Len(), from, strings.NewReplacer("T", from, "R", to).Replace(operation), to)
		}
		for i, elem := range integers {
			for _, op := range [...]string{"add", "mul", "shl", "ashr"} {
				add(elem, elem, op+" T %x, %y")
			}
			for _, intrinsic := range [...]string{"smin", "umax", "sadd.sat"} {
				add(elem, elem, "call T @llvm."+intrinsic+"(T %x, T %y)")
			}
			add(elem, elem, "call T @llvm.ctpop(T %x)")
			for _, wider := range integers[i+1:] {
				add(elem, wider, "sext T %x to R")
				add(wider, elem, "trunc T %x to R")
			}
			for _, real := range floats {
				add(elem, real, "uitofp T %x to R")
				add(real, elem, "fptosi T %x to R")
			}
		}
		for _, elem := range floats {
			add(elem, elem, "fmul T %x, %y")
			add(elem, elem, "call T @llvm.maximum(T %x, T %y)")
		}
	}
	return module.String()
}

var throughput = regexp.MustCompile(`Block RThroughput: (\S+)`)

// costs compares weft's price of each operation with what llvm-mca finds for the instructions that weft makes of it.
func (b *bench) costs() {
	const tolerance = 1.5
	for _, choice := range [...]target.Choice{{Triple: "x86_64-linux-gnu", CPU: "haswell"}, {Triple: "x86_64-linux-gnu", CPU: "skylake-avx512"}, {Triple: "aarch64-linux-gnu", CPU: "neoverse-n1"}} {
		b.progress("pricing operations for %s", choice.CPU)
		m, targets := must(compile.Parse("operations", operations(), compile.Options{Target: choice})), must(choice.Resolve(""))
		var pricer price.Pricer
		var regions strings.Builder
		var prices []float64
		for _, g := range m.Globals {
			if g.Func == nil {
				continue
			}
			block := pricer.Func(g.Func, targets.Base)[0]
			regions.WriteString("# LLVM-MCA-BEGIN\n")
			for _, in := range block.Instructions[:len(block.Instructions)-1] {
				regions.WriteString(strings.Join(slices.Concat(in.Machine, []string{""}), "\n"))
			}
			regions.WriteString("# LLVM-MCA-END\n")
			prices = append(prices, block.Cycles)
		}
		report := must(oracle.Output(regions.String(), llvm("llvm-mca"), "-mtriple="+choice.Triple, "-mcpu="+choice.CPU, "-iterations=1", "-all-views=false", "-summary-view"))
		near := 0
		for i, found := range throughput.FindAllStringSubmatch(report, -1) {
			if cycles := must(strconv.ParseFloat(found[1], 64)); max(cycles/prices[i], prices[i]/cycles) <= tolerance {
				near++
			}
		}
		fmt.Printf("%d operations on %s: %.1f%% of the costs are within %g times of llvm-mca's cycles\n", len(prices), choice.CPU, 100*float64(near)/float64(len(prices)), tolerance)
	}
}
