package weft_test

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const internal = "github.com/weft/weft/internal/"

// layers are the folders of internal. Each may import itself and those before it.
var layers = []string{"ir", "mach", "codegen", "object", "cost", "opt", "target", "driver", "golang", "testing", "tools"}

// sharedByTargets are the folders of internal/target that are no target.
var sharedByTargets = []string{"feature", "fixed", "gpu", "intrinsic", "neon"}

// layerOf returns the place of a package in layers. The public packages and the command stand on top of the product.
func layerOf(t *testing.T, pkg string) int {
	rest, isInternal := strings.CutPrefix(pkg, internal)
	if !isInternal {
		return slices.Index(layers, "golang")
	}
	name, _, _ := strings.Cut(rest, "/")
	if !slices.Contains(layers, name) {
		t.Fatalf("%s is in no layer", pkg)
	}
	return slices.Index(layers, name)
}

func isTarget(pkg string) bool {
	return path.Dir(pkg) == internal+"target" && !slices.Contains(sharedByTargets, path.Base(pkg))
}

func TestImportsFollowTheLayers(t *testing.T) {
	// Looking at the folders makes the go command run this test again when one of them changes.
	if sources, _ := filepath.Glob("internal/*/*/*.go"); len(sources) == 0 {
		t.Fatal("found no packages")
	}
	listing, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		for _, imported := range words[1:] {
			if rule := brokenRule(t, words[0], imported); rule != "" {
				t.Errorf("%s imports %s, but %s", words[0], imported, rule)
			}
		}
	}
}

func brokenRule(t *testing.T, pkg, imported string) string {
	layer := layerOf(t, pkg)
	isProduct := layer < slices.Index(layers, "testing")
	switch {
	case strings.HasPrefix(imported, internal) && layerOf(t, imported) > layer:
		return "a layer imports only itself and those before it"
	case isProduct && isTarget(imported) && pkg != internal+"target":
		return "only the registry names a target"
	case isProduct && imported == "testing":
		return "the product does not import testing"
	case strings.HasPrefix(imported, "golang.org/x/tools/") && !strings.HasPrefix(pkg, internal+"golang/"):
		return "only the Go front end imports x/tools"
	}
	return ""
}
