package main

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/golang/gofront"
	"github.com/weft/weft/internal/golang/gokernel"
	"github.com/weft/weft/internal/opt/vectorize"
	"github.com/weft/weft/internal/target"
)

// explainGo reports on the kernels of a Go package, for this machine unless the flags name another.
func explainGo(c *cli.Command) (functions []explainedFunction, err error) {
	opts, err := optionsOf(c)
	if err != nil {
		return nil, err
	}
	opts.Target.Host = opts.Target == target.Choice{}
	p, err := gokernel.Load(c.Args().First())
	if err != nil {
		return nil, err
	}
	if p == nil {
		return nil, errNoKernel(c.Args().First())
	}
	for _, kernel := range p.Functions[:len(p.Package.Kernels)] {
		function := explainedFunction{kernel.Name, []explainedLoop{}}
		for _, l := range p.LoopsOf(kernel) {
			loops, err := explainGoLoop(p, l, opts)
			if err != nil {
				return nil, err
			}
			function.Loops = append(function.Loops, loops...)
		}
		functions = append(functions, function)
	}
	return functions, nil
}

// explainGoLoop returns a report for each instance of a loop. The loops inside it have their own.
func explainGoLoop(p *gokernel.Package, l *gokernel.Loop, opts compile.Options) (loops []explainedLoop, err error) {
	locate := func(loop *explainedLoop, obstacle token.Pos) {
		at := p.Model.Place(l.Stmt.Pos())
		loop.File, loop.Line, loop.Depth = at.Filename, at.Line, l.Depth()
		if obstacle.IsValid() {
			at = p.Model.Place(obstacle)
			loop.Obstacle = fmt.Sprintf("%s:%d: %s", at.Filename, at.Line, strings.TrimSpace(p.Package.Line(obstacle)))
		}
	}
	if len(l.Instances) == 0 {
		loop := describeLoop(vectorize.LoopReport{Shape: vectorize.Shape{Width: 1, Interleave: 1}})
		loop.Reason = l.Obstacle
		locate(&loop, l.At)
		return []explainedLoop{loop}, nil
	}
	targets, err := opts.Target.Resolve("")
	if err != nil {
		return nil, err
	}
	for _, instance := range l.Instances {
		m := goarith.ForTarget(instance.Code.Module, targets.Base.Info().Spec.Triple)
		explained, err := explainModule(m, opts, func(loop *explainedLoop, r vectorize.LoopReport) {
			locate(loop, token.Pos(r.At))
			loop.Remedy = gofront.Remedy(r.Remedy)
			if name := instance.Name(); name != "" {
				loop.Notes = append(loop.Notes, "this is the instance for "+strings.ToLower(name))
			}
		})
		if err != nil {
			return nil, err
		}
		loops = append(loops, explained[0].Loops[:min(1, len(explained[0].Loops))]...)
	}
	return loops, nil
}
