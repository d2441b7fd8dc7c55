package text

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// headerAttrText returns those attributes of a definition that are not part of its signature.
func headerAttrText(h *ir.Header) string {
	list := []string{protectorNames[h.Protector], when(h.StackAlign != 0, fmt.Sprintf("alignstack(%d)", h.StackAlign))}
	for _, key := range slices.Sorted(maps.Keys(h.Options)) {
		list = append(list, quote(key)+when(h.Options[key] != "", "="+quote(h.Options[key])))
	}
	return words(append(list,
		when(h.CPU != "", `"target-cpu"=`+quote(h.CPU)),
		when(h.Features != "", `"target-features"=`+quote(h.Features)),
		when(h.TuneCPU != "", `"tune-cpu"=`+quote(h.TuneCPU)))...)
}

func (p *printer) typeCheckText(g *ir.Global) string {
	if g.TypeCheck == nil {
		return ""
	}
	mark, hash := binary.LittleEndian.Uint32(g.TypeCheck), binary.LittleEndian.Uint32(g.TypeCheck[4:])
	return "!func_sanitize " + p.node(fmt.Sprintf("!{i32 %d, i32 %d}", int32(mark), int32(hash)))
}

// namedMetadata returns the lines that list the module's flags and annotations.
func (p *printer) namedMetadata() (lines []string) {
	var flags, annotations []string
	for _, flag := range p.m.Flags {
		value := fmt.Sprint("i32 ", flag.Number)
		if flag.IsString {
			value = "!" + quote(flag.Text)
		} else if flag.Number != int64(int32(flag.Number)) {
			value = fmt.Sprint("i64 ", flag.Number)
		}
		flags = append(flags, p.node(fmt.Sprintf("!{i32 %d, !%s, %s}", flag.Merge, quote(flag.Name), value)))
	}
	for _, g := range p.m.Globals {
		if g.Managed {
			entry := fmt.Sprintf(`!{%s @%s, !"managed", i32 1}`, p.m.Ptr(g.AddrSpace), identifier(g.Name))
			annotations = append(annotations, p.node(entry))
		}
	}
	if flags != nil {
		lines = append(lines, "!llvm.module.flags = !{"+strings.Join(flags, ", ")+"}")
	}
	if annotations != nil {
		lines = append(lines, "!nvvm.annotations = !{"+strings.Join(annotations, ", ")+"}")
	}
	return lines
}
