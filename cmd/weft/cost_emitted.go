package main

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
)

// priceEmitted prices the code that build would emit for each defined function. Each machine instruction is listed
// under what quote gives for its position, or as overhead where that is nothing.
func priceEmitted(m *ir.Module, opts compile.Options, quote func(*ir.Func, ir.Pos) string) ([]pricedFunction, error) {
	functions := make([]pricedFunction, len(m.Globals))
	err := compile.Inspect(m, opts, func(in *compile.Inspection) {
		firstWith := map[string]ir.Pos{"": 0}
		sourceOf := func(pos ir.Pos) ir.Pos {
			quoted := quote(in.Func, pos)
			if _, ok := firstWith[quoted]; !ok {
				firstWith[quoted] = pos
			}
			return firstWith[quoted]
		}
		function := pricedFunction{Function: in.Func.Name(), CPU: cpuName(opts, in.Target), Optimized: true}
		for _, b := range new(price.Pricer).Emitted(in.Generate(), sourceOf) {
			describe := func(pos ir.Pos) string { return quote(in.Func, pos) }
			function.Blocks = append(function.Blocks, describeBlock(b.Label, b, describe))
		}
		functions[in.Func.Global.ID] = function
	})
	return slices.DeleteFunc(functions, func(f pricedFunction) bool { return !f.Optimized }), err
}

func quoteIR(f *ir.Func, pos ir.Pos) string { return text.Instruction(&f.Module.Source, f.Origin(pos)) }

// price prices the assembly for each loop of each kernel, by the lines of Go that it comes from.
func (in *goInput) price(cpu string) (functions []pricedFunction, err error) {
	in.opts.Target.CPU = cpu
	if err := in.resolveTarget(); err != nil {
		return nil, err
	}
	quote := func(_ *ir.Func, pos ir.Pos) string { return in.place(pos).Quote() }
	for _, kernel := range in.Functions[:len(in.Package.Package.Kernels)] {
		for _, l := range in.LoopsOf(kernel) {
			for _, instance := range l.Instances {
				priced, err := priceEmitted(in.moduleOf(instance), in.opts, quote)
				if err != nil {
					return nil, err
				}
				f, at := priced[0], in.placeOfLoop(l)
				f.Function, f.File, f.Line, f.Instance = kernel.Name, at.File, at.Line, strings.ToLower(instance.Name())
				functions = append(functions, f)
			}
		}
	}
	return functions, nil
}
