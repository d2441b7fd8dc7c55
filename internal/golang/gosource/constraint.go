package gosource

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// PlainTag is a build tag under which each kernel only calls its plain function.
const PlainTag = "weft"

// reach says in which builds a file is.
type reach struct {
	// isLimited says that an ordinary build for some platform with assembly leaves it out.
	isLimited bool
	// condition is otherwise its constraint, such as !appengine. It is "" if no such build can leave it out.
	condition string
}

// constraintOf returns that of a file, or nil.
func constraintOf(file *ast.File) (whole constraint.Expr) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			expr, err := constraint.Parse(comment.Text)
			switch {
			case err != nil || comment.Pos() > file.Package:
			case constraint.IsGoBuild(comment.Text):
				return expr
			case whole == nil:
				whole = expr
			default:
				whole = &constraint.AndExpr{X: whole, Y: expr}
			}
		}
	}
	return whole
}

func tagsOf(expr constraint.Expr) (tags []string) {
	if expr != nil {
		expr.Eval(func(tag string) bool { // which looks at each
			tags = append(tags, tag)
			return true
		})
	}
	return tags
}

func isVersion(tag string) bool { return strings.HasPrefix(tag, "go1.") }

func hasPlatformName(path string) bool {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	isBuilt, _ := nowhere.MatchFile(".", filepath.Base(path))
	return !isBuilt
}

// ordinaryBuilds has the tags of some builds that a file must be in.
var ordinaryBuilds = [][]string{
	{"amd64", "linux", "unix", "cgo"}, {"amd64", "linux", "unix"}, {"amd64", "darwin", "unix"}, {"amd64", "windows"},
	{"arm64", "linux", "unix", "cgo"}, {"arm64", "linux", "unix"}, {"arm64", "darwin", "unix"}, {"arm64", "windows"},
}

func reachOf(path string, file *ast.File) reach {
	expr := constraintOf(file)
	if expr == nil || isGenerated(filepath.Base(path)) {
		return reach{isLimited: hasPlatformName(path)}
	}
	isLeftOut := slices.ContainsFunc(ordinaryBuilds, func(tags []string) bool {
		return !expr.Eval(func(tag string) bool { return tag == "gc" || isVersion(tag) || slices.Contains(tags, tag) })
	})
	tags := tagsOf(expr)
	others := slices.DeleteFunc(slices.Clone(tags), isVersion)
	switch {
	case isLeftOut || hasPlatformName(path):
		return reach{isLimited: true}
	case len(others) == 0:
		return reach{}
	case len(others) < len(tags): // to repeat a version would change the language of the generated file
		return reach{isLimited: true}
	}
	return reach{condition: expr.String()}
}

// isIgnored reports whether a file is, by convention, never part of its folder's package.
func isIgnored(name string, file *ast.File) bool {
	return strings.HasPrefix(name, "_") || slices.Contains(tagsOf(constraintOf(file)), "ignore")
}

// RelyOn reports whether assembly may be made from what a file declares. The assembly is then used only in builds that
// have the file: see Conditions.
func (p *Package) RelyOn(file *File) bool {
	if file.condition != "" {
		p.conditions[file.condition] = true
	}
	return !file.isLimited
}

// Conditions returns the build constraints of the files that are relied on.
func (p *Package) Conditions() []string { return slices.Sorted(maps.Keys(p.conditions)) }

// Condition returns the build constraint of a file that holds a kernel, or "".
func (f *File) Condition() string { return f.condition }
