package main

import (
	"go/token"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/explain"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/golang/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target"
)

func namesGoPackage(c *cli.Command) bool { return c.NArg() == 1 && isFolder(c.Args().First()) }

// goInput is a Go package whose kernels are to be explained or priced.
type goInput struct {
	*gokernel.Package
	opts   compile.Options
	target *mach.Info
	files  map[string]*explain.File // the package's own, by their paths
}

// readGoPackage loads the package that a command names, for this machine unless the flags name another.
func readGoPackage(c *cli.Command) (*goInput, error) {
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
	in := &goInput{Package: p, files: map[string]*explain.File{}}
	for _, syntax := range p.Package.Syntax {
		file := p.Package.FileOf(syntax.FileStart)
		path := filepath.Join(p.Package.Dir, filepath.Base(file.Path))
		in.files[path] = explain.NewFile(path, string(file.Text))
	}
	in.opts = opts
	in.opts.Target.InGo, in.opts.NeverTile = true, true
	return in, nil
}

// resolveTarget finds the target of the options as they are now.
func (in *goInput) resolveTarget() error {
	targets, err := in.opts.Target.Resolve("")
	if err == nil {
		in.target = targets.Base.Info()
	}
	return err
}

func (in *goInput) moduleOf(instance *gokernel.Instance) *ir.Module {
	return goarith.ForTarget(instance.Code.Module, in.target.Spec.Triple)
}

// place returns where a position of the IR is in Go, or nil. It is safe for concurrent use.
func (in *goInput) place(pos ir.Pos) *explain.Place {
	if pos == 0 {
		return nil
	}
	at := in.Model.Place(token.Pos(pos))
	file := in.files[at.Filename]
	if file == nil {
		file = &explain.File{Name: at.Filename, Missing: "it is in another package"}
	}
	return file.At(at.Line, 0)
}

func (in *goInput) placeOfLoop(l *gokernel.Loop) *explain.Place {
	at := in.place(ir.Pos(l.Pos()))
	at.LastLine = in.Model.Place(l.Stmt.End()).Line
	return at
}

func explainGo(c *cli.Command, withCode bool) (functions []explain.Function, err error) {
	in, err := readGoPackage(c)
	if err != nil {
		return nil, err
	}
	if err := in.resolveTarget(); err != nil {
		return nil, err
	}
	for _, kernel := range in.Functions[:len(in.Package.Package.Kernels)] {
		function := explain.Function{Function: kernel.Name, CPU: in.target.CPU, Loops: []explain.Loop{}}
		for _, l := range in.LoopsOf(kernel) {
			loops, err := in.explainLoop(l, withCode)
			if err != nil {
				return nil, err
			}
			for _, loop := range loops {
				loop.Source, loop.Depth = in.placeOfLoop(l), l.Depth()
				loop.File, loop.Line = loop.Source.File, loop.Source.Line
				function.Loops = append(function.Loops, loop)
			}
		}
		functions = append(functions, function)
	}
	return functions, nil
}

// explainLoop returns a report for each instance of a loop. The loops inside it have their own.
func (in *goInput) explainLoop(l *gokernel.Loop, withCode bool) (loops []explain.Loop, err error) {
	if l.Whole != nil {
		loops, err = in.explainLoop(l.Whole, withCode)
		if len(loops) > 0 || err != nil {
			return loops, err
		}
	}
	if len(l.Instances) == 0 {
		reason := l.Obstacle + in.Advice(l, l.Remedy)
		return []explain.Loop{explain.Obstructed(reason, in.place(ir.Pos(l.At)))}, nil
	}
	for _, instance := range l.Instances {
		opts := explain.Options{Options: in.opts, Code: withCode, GoPlace: in.place}
		opts.Pauses, opts.NeverTile = instance.Pauses, instance.Pauses == nil
		explained, err := explain.Module(in.moduleOf(instance), opts)
		if err != nil {
			return nil, err
		}
		if len(explained[0].Loops) == 0 {
			continue
		}
		loop := explained[0].Loops[0]
		if instance.Pauses != nil && !loop.Tiled {
			continue
		}
		if name := instance.Name(); name != "" {
			loop.Notes = append(loop.Notes, "this is the instance for "+strings.ToLower(name))
		}
		loops = append(loops, loop)
	}
	return loops, nil
}
