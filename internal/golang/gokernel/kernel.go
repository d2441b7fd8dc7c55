// Package gokernel makes the kernels of a Go package.
//
// A kernel is a copy of its plain function in which each loop that gains calls assembly for a stretch of ordinary
// iterations. Go's own code runs everything else: short loops, panics, allocation, and the code between loops.
//
//	gosource  reads the package
//	gocopy    writes a model of the copies, with a marker in each loop
//	gofront   translates each loop of the model, and stretch finishes its code
//	goasm     compiles that for each tier, and keeps what gains
//	gocopy    writes the copies again, with calls for those loops (hook.go)
package gokernel

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gofront"
	"github.com/weft/weft/internal/golang/gosource"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/nest"
)

// Package is a package whose loops are translated.
type Package struct {
	*gocopy.Set
	// Model is the package with the model of its copies. The types and positions in its loops are those of Model.
	Model *gosource.Package
	Loops []*Loop // by their numbers

	reassociated *Package // see remedy.go
}

// Loop is a loop of a kernel, or of a function that one uses.
type Loop struct {
	*gocopy.Loop
	Instances []*Instance
	// Obstacle says why it has no instance, and At is where that is, if not at the loop.
	Obstacle string
	At       token.Pos
	// Remedy may remove the obstacle. See Package.Advice.
	Remedy string

	// Whole is the same loop as one nest to be tiled, if it could be (nest.go).
	Whole *Loop

	isWhole bool
	state   []gofront.Variable
	name    string // of its assembly; "" if it has no hook
	least   int    // iterations that repay a call of that
}

// Instance is a loop in one instance of its function.
type Instance struct {
	gocopy.Instance
	Code *ir.Func
	// Pauses is nil but for a whole nest.
	Pauses nest.Pauses

	translated *gofront.Loop
	compiled   *goasm.Loop
	// forShortRows says that the code hands back unless the inner loops are short.
	forShortRows bool
}

// Load reads and translates the package in a folder. It returns nil if that has no kernel.
func Load(dir string) (*Package, error) {
	source, err := gosource.Load(dir)
	if source == nil {
		return nil, err
	}
	return newPackage(source)
}

func newPackage(source *gosource.Package) (p *Package, err error) {
	p = &Package{}
	bug := compile.Guard(new(ir.Module), func() {
		// A function of another package may need a newer Go than this one is written in.
		for _, adopts := range []bool{true, false} {
			p.Set = gocopy.NewSet(source, adopts)
			p.Model, err = source.With([]byte(p.model()))
			if err == nil {
				break
			}
		}
		if err != nil {
			panic(fmt.Sprint("the copy of a kernel does not compile: ", err))
		}
		p.translate(gofront.NewProgram(p.Model))
	})
	if bug != nil {
		return nil, bug
	}
	return p, nil
}

func mentionName(function, instance int) string {
	return fmt.Sprintf("weftMention%dOf%d", instance, function)
}

// model returns a file in which each function is copied, and each loop that can have a hook has a marker.
func (p *Package) model() string {
	style := gocopy.Style{Imports: &gocopy.Imports{Package: p.Package}, Copied: map[*gocopy.Function]bool{}}
	style.Hook = func(l *gocopy.Loop) func(gocopy.Length) gocopy.Hook {
		if l.Obstacle != "" {
			return nil
		}
		return func(gocopy.Length) gocopy.Hook {
			return gocopy.Hook{Top: fmt.Sprintf("%s(%d)", gofront.MarkerName, l.Number)}
		}
	}
	for _, f := range p.Functions {
		style.Copied[f] = f.Obstacle == ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "func %s(int) {}\n", gofront.MarkerName)
	fmt.Fprintf(&text, "func %s(string, int) (rune, int) { for {} }\n", gocopy.DecodeName)
	for i, f := range p.Functions {
		if !style.Copied[f] {
			if f.IsKernel {
				text.WriteString(p.Wrapper(f, style.Imports))
			}
			continue
		}
		text.WriteString(p.Copy(f, style))
		for j, instance := range p.instancesOf(f) {
			mention := p.Mention(f, instance, style.Imports)
			fmt.Fprintf(&text, "func %s() interface{} {\n%s\n}\n", mentionName(i, j), mention)
		}
	}
	return "package " + p.Package.Types.Name() + "\n" + style.Imports.Declaration() + text.String()
}

func (p *Package) instancesOf(f *gocopy.Function) []gocopy.Instance {
	if len(f.Loops) == 0 {
		return nil
	}
	return p.Instances(f)
}

func (p *Package) translate(program *gofront.Program) {
	for _, l := range p.Set.Loops {
		p.Loops = append(p.Loops, &Loop{Loop: l, Obstacle: l.Obstacle})
	}
	for i, f := range p.Functions {
		for j, instance := range p.instancesOf(f) {
			sites := program.Sites(mentionName(i, j))
			for _, l := range f.Loops {
				if site, isReached := sites[l.Number]; isReached {
					p.addInstance(p.Loops[l.Number], instance, program, site)
				}
			}
		}
	}
	for _, l := range p.Loops {
		l.Instances = slices.DeleteFunc(l.Instances, func(in *Instance) bool {
			code, refusal := in.translated.Finish(l.state)
			in.Code = code
			l.addWhole(in)
			return l.refuse(refusal)
		})
		switch {
		case len(l.Instances) > 0:
			l.Obstacle, l.At = "", token.NoPos
		case l.Obstacle == "" && len(l.Function.TypeParams()) > 0:
			l.Obstacle = "a type parameter is no plain number"
		case l.Obstacle == "":
			l.Obstacle = "nothing leads to it"
		}
	}
}

// refuse notes a refusal, and reports whether there is one.
func (l *Loop) refuse(refusal *ir.Refusal) bool {
	if refusal != nil && l.Obstacle == "" {
		l.Obstacle, l.At = refusal.Message, token.Pos(refusal.Pos)
	}
	return refusal != nil
}

// addInstance translates a loop, and adds its variables to the state that all instances share.
func (p *Package) addInstance(l *Loop, instance gocopy.Instance, program *gofront.Program, site gofront.Site) {
	translated, refusal := program.Translate(site, l.Function.Reassociate)
	if l.Obstacle == "" {
		l.Remedy = translated.Remedy
	}
	if l.refuse(refusal) {
		return
	}
	if t := p.uncheckedType(translated.Types); t != nil {
		name := types.TypeString(t, (*types.Package).Name)
		l.refuse(&ir.Refusal{Message: "it relies on the layout of " + name + ", which another package keeps to itself"})
		return
	}
	state := slices.Clone(l.state)
	for _, v := range translated.Variables {
		i := slices.IndexFunc(state, func(known gofront.Variable) bool { return known.Object == v.Object })
		switch {
		case i < 0:
			state = append(state, v)
		case state[i].ByAddress != v.ByAddress || state[i].Changes && v.Changes && state[i].IsResult != v.IsResult:
			return // the variable is of another sort in this instance
		default:
			state[i].Changes, state[i].IsResult = state[i].Changes || v.Changes, state[i].IsResult || v.IsResult
		}
	}
	l.state, l.Instances = state, append(l.Instances, &Instance{Instance: instance, translated: translated})
}
