package nvptx

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weft/weft/internal/ir"
)

var (
	oneNumber = regexp.MustCompile(`^\d{1,9}$`)
	extents   = regexp.MustCompile(`^\d{1,9}(, ?\d{1,9}){0,2}$`) // along x, y and z
)

// boundOf returns the value of a kernel's attribute nvvm.NAME, or "".
func boundOf(f *ir.Func, name string, form *regexp.Regexp) string {
	value, stated := f.Options["nvvm."+name]
	if stated && !form.MatchString(value) {
		wanted := "a number"
		if form == extents {
			wanted = "up to three numbers"
		}
		ir.Refuse(f.Global.Pos, "the attribute nvvm.%s must be %s, not %q", name, wanted, value)
	}
	return value
}

func appendDirective(out []byte, name, value string) []byte {
	if value == "" {
		return out
	}
	return fmt.Appendf(out, ".%s %s\n", name, value)
}

// appendBounds appends the directives for a kernel's launch bounds. PTX takes an exact size or a limit, never both.
func (t *Target) appendBounds(out []byte, f *ir.Func) []byte {
	if f.Sig.Conv != ir.ConvKernel {
		return out
	}
	if exact := boundOf(f, "reqntid", extents); exact != "" {
		out = appendDirective(out, "reqntid", exact)
	} else {
		out = appendDirective(out, "maxntid", boundOf(f, "maxntid", extents))
	}
	out = appendDirective(out, "minnctapersm", boundOf(f, "minctasm", oneNumber))
	out = appendDirective(out, "maxnreg", boundOf(f, "maxnreg", oneNumber))
	return t.appendCluster(out, f)
}

// firstWithClusters is the generation from which blocks can be launched in clusters.
const firstWithClusters = 90

func (t *Target) appendCluster(out []byte, f *ir.Func) []byte {
	shape, most := boundOf(f, "cluster_dim", extents), boundOf(f, "maxclusterrank", oneNumber)
	if t.generation < firstWithClusters {
		if shape != "" {
			ir.Refuse(f.Global.Pos, "the attribute nvvm.cluster_dim needs sm_90, and the processor is %s", t.name)
		}
		return out // without clusters, any limit on them holds
	}
	if shape != "" {
		out = append(out, ".explicitcluster\n"...)
	}
	// An extent of 0 asks for a cluster, and leaves its shape to the launch.
	if x, _, _ := strings.Cut(shape, ","); strings.Trim(x, "0") != "" {
		return appendDirective(out, "reqnctapercluster", shape)
	}
	return appendDirective(out, "maxclusterrank", most)
}
