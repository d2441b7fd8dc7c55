package nvptx

import (
	"regexp"
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The names that a function makes up. Those of parameters are llc's.
const (
	ownPrefix     = "$L__"
	ownResultName = "func_retval0"
	resultName    = "retval0"
	prototypeName = ownPrefix + "prototype"
)

func argumentName(i int) string { return "param" + strconv.Itoa(i) }

func paramName(function string, i int) string { return function + "_param_" + strconv.Itoa(i) }

func slotName(i int) string { return ownPrefix + "slot" + strconv.Itoa(i) }

var (
	identifier = regexp.MustCompile(`^([a-zA-Z]|[_$][\w$])[\w$]*$`)
	madeUp     = regexp.MustCompile(`^(?:\$L__.*|WARP_SZ|(?:func_)?retval0|param\d+|(.*)_param_\d+)$`)
	foreign    = regexp.MustCompile(`\W`)
)

// nameOf returns the identifier of a global. PTX cannot quote, so a local one may get another.
func nameOf(m *ir.Module, g *ir.Global) string {
	clash := madeUp.FindStringSubmatch(g.Name)
	if identifier.MatchString(g.Name) && (clash == nil || clash[1] != "" && m.Lookup(clash[1]) == nil) {
		return g.Name
	}
	if !g.Linkage.IsLocal() {
		ir.Refuse(g.Pos, "PTX cannot spell the external name %q", g.Name)
	}
	return ownPrefix + strconv.Itoa(int(g.ID)) + "_" + foreign.ReplaceAllLiteralString(g.Name, "_")
}

// namer spells the references of a function.
type namer struct{ *ir.Module }

func (n namer) AppendRef(out []byte, r mach.Ref) []byte {
	if r.Kind == mach.BlockRef {
		return strconv.AppendInt(append(out, ownPrefix+"BB"...), int64(r.Index), 10)
	}
	return append(out, nameOf(n.Module, n.Globals[r.Index])...)
}
