package text

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/request"
)

// note lists a request in the module, unless it is there already or every target meets it.
func (p *parser) note(r ir.Request) {
	if request.StandingOf(r.Kind, r.Name) == request.AlwaysMet {
		return
	}
	key := r
	key.Pos = 0
	if !p.noted[key] {
		p.noted[key] = true
		p.m.Requests = append(p.m.Requests, r)
	}
}

// noteWord notes the current token as a request.
func (p *parser) noteWord(kind ir.RequestKind) {
	p.note(ir.Request{Kind: kind, Name: strings.TrimPrefix(p.text, "!"), Pos: p.pos()})
}

// entriesOf returns the operands of the named metadata that starts at an offset, or none for the offset 0.
func (p *parser) entriesOf(start int) (entries []*node) {
	if start == 0 {
		return nil
	}
	for _, f := range p.fields(&node{start: int32(start)}, nil, math.MaxInt) {
		if f.kind == tokMeta {
			entries = append(entries, f.node)
		}
	}
	return entries
}

// readModuleFlags reads !llvm.module.flags, whose entries are !{i32 merge, !"name", value}.
func (p *parser) readModuleFlags() {
	for _, entry := range p.entriesOf(p.moduleFlags) {
		pos, fields := ir.Pos(entry.start+1), p.fields(entry, nil, maxFields)
		if len(fields) != 3 || fields[0].kind != tokInt || fields[1].kind != tokString {
			ir.Refuse(pos, "a module flag must be a number, a name and a value")
		}
		name, value := fields[1].text, fields[2]
		stated := ir.Request{Kind: ir.ModuleFlag, Name: name, Value: value.text, Pos: pos}
		if value.kind == tokInt {
			stated.Value = strconv.FormatInt(value.number, 10)
		}
		p.note(stated)
		if value.kind != tokInt && value.kind != tokString {
			continue
		}
		if len(p.m.Flags) >= maxOptions {
			ir.Refuse(pos, "more than %d module flags", maxOptions)
		}
		p.m.Flags = append(p.m.Flags, ir.Flag{
			Name: name, Merge: fields[0].number,
			IsString: value.kind == tokString, Text: value.text, Number: value.number,
		})
	}
}

// globalAttachment reads a piece of metadata that is attached to a function or a variable.
func (p *parser) globalAttachment(g *ir.Global) {
	name, pos := p.text, p.pos()
	p.noteWord(ir.GlobalMetadata)
	p.next()
	if name == "!dbg" && p.debug != nil {
		p.debug.describe(g)
		return
	}
	if name != "!func_sanitize" {
		p.skipNode()
		return
	}
	words := p.fields(p.nodeUse(), nil, maxFields)
	if len(words) != 2 || words[0].kind != tokInt || words[1].kind != tokInt {
		p.note(ir.Request{Kind: ir.GlobalMetadata, Name: "func_sanitize", Value: "a pointer", Pos: pos})
		return
	}
	g.TypeCheck = binary.LittleEndian.AppendUint32(nil, uint32(words[0].number))
	g.TypeCheck = binary.LittleEndian.AppendUint32(g.TypeCheck, uint32(words[1].number))
}

// launchBound is the attribute that took the place of an annotation, and which of its numbers the annotation gives.
type launchBound struct {
	attribute string
	axis      int
}

var launchBounds = map[string]launchBound{
	"maxntidx": {"nvvm.maxntid", 0}, "maxntidy": {"nvvm.maxntid", 1}, "maxntidz": {"nvvm.maxntid", 2},
	"reqntidx": {"nvvm.reqntid", 0}, "reqntidy": {"nvvm.reqntid", 1}, "reqntidz": {"nvvm.reqntid", 2},
	"cluster_dim_x": {"nvvm.cluster_dim", 0}, "cluster_dim_y": {"nvvm.cluster_dim", 1},
	"cluster_dim_z": {"nvvm.cluster_dim", 2}, "minctasm": {"nvvm.minctasm", 0}, "maxnreg": {"nvvm.maxnreg", 0},
	"maxclusterrank": {"nvvm.maxclusterrank", 0}, "cluster_max_blocks": {"nvvm.maxclusterrank", 0},
}

// readAnnotations reads !nvvm.annotations, whose entries are !{ptr @global, !"key", i32 value, ...}. It gives
// functions the convention and the attributes with which LLVM 21 and later say the same.
func (p *parser) readAnnotations() {
	entries := p.entriesOf(p.annotations)
	if len(entries) == 0 {
		return
	}
	byGlobal := map[*ir.Global]*entity{}
	for i := range p.entities {
		if e := &p.entities[i]; e.global != nil {
			byGlobal[e.global] = e
		}
	}
	for _, entry := range entries {
		fields := p.fields(entry, nil, maxFields)
		for i := 1; i+1 < len(fields); i += 2 {
			// Where a pass has deleted the global, the entry has null.
			if e := byGlobal[p.m.Lookup(fields[0].text)]; e != nil {
				p.note(ir.Request{Kind: ir.Annotation, Name: fields[i].text, Pos: ir.Pos(entry.start + 1)})
				e.annotate(fields[i].text, fields[i+1].number)
			}
		}
	}
}

func (e *entity) annotate(key string, value int64) {
	g := e.global
	bound, isBound := launchBounds[key]
	switch {
	case key == "kernel" && value == 1 && g.Sig != nil:
		sig := *g.Sig
		sig.Conv, g.Sig = ir.ConvKernel, &sig
	case key == "managed":
		g.Managed = value == 1
	case isBound:
		options := map[string]string{}
		maps.Copy(options, e.header.Options)
		numbers := strings.Split(cmp.Or(options[bound.attribute], "1"), ",")
		for len(numbers) <= bound.axis {
			numbers = append(numbers, "1")
		}
		numbers[bound.axis] = strconv.FormatInt(value, 10)
		options[bound.attribute], e.header.Options = strings.Join(numbers, ","), options
	}
}
