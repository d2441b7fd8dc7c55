package text

import (
	"debug/dwarf"
	"math"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
)

// debugReader reads debug metadata, in a module that lists a unit in !llvm.dbg.cu.
//
// Nodes refer to one another in cycles and in long chains. So a reference only makes an empty node, and puts it on
// a list of those that are yet to be read. Fields and kinds that tell a debugger nothing are skipped.
type debugReader struct {
	*parser
	*ir.Debug
	// Each of these is keyed by where the text of a node starts.
	nodes     map[int32]*debuginfo.Node
	locations map[int32]*debuginfo.Location
	files     map[int32]*debuginfo.File
	referred  []int32 // the nodes and locations, in the order in which they were met
	read      int     // how many of those are filled in
	listed    int     // see countListed

	subprograms map[*ir.Global]*debuginfo.Node
	records     []debugRecord      // of the function being read
	assignments map[int32]ir.Value // its instructions, by their !DIAssignID
}

// startDebug makes p.debug, if the module has debug information.
func (p *parser) startDebug() {
	d := &debugReader{parser: p, Debug: &ir.Debug{}}
	for _, entry := range p.entriesOf(p.debugUnits) {
		if p.kindOf(entry) != "DICompileUnit" {
			ir.Refuse(ir.Pos(entry.start+1), "!llvm.dbg.cu must list compile units")
		}
		if p.debug == nil {
			d.nodes, d.locations = map[int32]*debuginfo.Node{}, map[int32]*debuginfo.Location{}
			d.files, d.subprograms = map[int32]*debuginfo.File{}, map[*ir.Global]*debuginfo.Node{}
			d.assignments, d.Loops = map[int32]ir.Value{}, map[ir.Pos]ir.Span{}
			p.debug, p.m.Debug = d, d.Debug
		}
		d.Units = append(d.Units, d.node(entry))
	}
}

// kindOf returns the name of a specialized node, such as DIFile. It is empty for a tuple, and for nil.
func (p *parser) kindOf(n *node) string {
	if n == nil {
		return ""
	}
	return p.src[n.start+1 : (&lexer{src: p.src}).scanName(int(n.start)+1)]
}

// node returns what n describes, or nil if that is no Node. It is empty until readAll.
func (d *debugReader) node(n *node) *debuginfo.Node {
	tag, isNode := debuginfo.Kinds[d.kindOf(n)]
	if !isNode {
		return nil
	}
	if d.nodes[n.start] == nil {
		d.nodes[n.start], d.referred = &debuginfo.Node{Tag: tag}, append(d.referred, n.start)
	}
	return d.nodes[n.start]
}

// location is like node.
func (d *debugReader) location(n *node) *debuginfo.Location {
	if d.kindOf(n) != "DILocation" {
		return nil
	}
	if d.locations[n.start] == nil {
		d.locations[n.start], d.referred = &debuginfo.Location{}, append(d.referred, n.start)
	}
	return d.locations[n.start]
}

func (d *debugReader) file(n *node) *debuginfo.File {
	if d.kindOf(n) != "DIFile" {
		return nil
	}
	if known := d.files[n.start]; known != nil {
		return known
	}
	file, isMD5 := &debuginfo.File{Number: len(d.Files) + 1}, false
	d.eachField(n.start, func(name string, value debugValue) {
		switch name {
		case "filename":
			file.Name = value.text
		case "directory":
			file.Directory = value.text
		case "checksumkind":
			isMD5 = value.text == "CSK_MD5"
		case "checksum":
			file.MD5 = value.text
		case "source":
			file.Text = value.text
		}
	})
	if !isMD5 {
		file.MD5 = ""
	}
	d.files[n.start], d.Files = file, append(d.Files, file)
	return file
}

// readAll fills in every node that is referred to so far.
func (d *debugReader) readAll() {
	for ; d.read < len(d.referred); d.read++ {
		start := d.referred[d.read]
		if n := d.nodes[start]; n != nil {
			d.eachField(start, func(name string, value debugValue) { d.setField(n, name, value) })
		} else {
			d.readLocation(start, d.locations[start])
		}
	}
}

func (d *debugReader) readLocation(start int32, l *debuginfo.Location) {
	d.eachField(start, func(name string, value debugValue) {
		switch name {
		case "line":
			l.Line = value.small()
		case "column":
			l.Column = value.small()
		case "scope":
			l.Scope = d.node(value.node)
		case "inlinedAt":
			l.InlinedAt = d.location(value.node)
		}
	})
	if l.Scope == nil {
		ir.Refuse(ir.Pos(start+1), "a location needs a scope")
	}
}

func (d *debugReader) setField(n *debuginfo.Node, name string, value debugValue) {
	switch name {
	case "tag":
		n.Tag = debuginfo.Tags[strings.TrimPrefix(value.text, "DW_TAG_")]
	case "name", "producer":
		n.Name = value.text
	case "linkageName":
		n.LinkageName = value.text
	case "file":
		n.File = d.file(value.node)
	case "line":
		n.Line = value.small()
	case "scopeLine":
		n.BodyLine = value.small()
	case "arg", "virtualIndex":
		n.Number = value.small()
	case "scope":
		n.Scope = d.node(value.node)
	case "type", "baseType":
		n.Type = d.node(value.node)
	case "size":
		n.Size = value.number
	case "align":
		n.Align = value.number
	case "offset":
		n.Offset = value.number
	case "encoding":
		n.Encoding = debuginfo.Encodings[strings.TrimPrefix(value.text, "DW_ATE_")] | uint16(value.number)
	case "language", "sourceLanguageName":
		language := strings.TrimPrefix(strings.TrimPrefix(value.text, "DW_LANG_"), "DW_LNAME_")
		n.Language = debuginfo.LanguageNamed(language)
	case "flags", "spFlags", "emissionKind":
		n.Flags |= value.flags
	case "isLocal", "isDefinition", "isUnsigned", "exportSymbols", "defaulted":
		if value.text == "true" {
			n.Flags |= debuginfo.FlagsByName[name]
		}
	case "elements", "types", "retainedNodes", "enums", "retainedTypes", "globals", "imports":
		n.Elements = d.appendList(n.Elements, value.node)
	case "templateParams":
		n.TemplateParams = d.appendList(nil, value.node)
	case "declaration", "entity", "discriminator", "var":
		n.Related = d.node(value.node)
	case "vtableHolder", "containingType":
		n.VTableHolder = d.node(value.node)
	case "value", "extraData", "count":
		n.Value, n.Related = value.constant(), d.node(value.node)
		n.Elements = d.appendList(n.Elements, value.node) // the members of a pack
	case "lowerBound":
		n.LowerBound = value.constant()
	case "expr":
		n.Expression = d.expression(value.node)
	}
}

// appendList appends the members of a tuple, with nil for each that is no Node.
func (d *debugReader) appendList(list []*debuginfo.Node, tuple *node) []*debuginfo.Node {
	if tuple == nil {
		return list
	}
	members := d.fields(tuple, nil, math.MaxInt)
	d.countListed(ir.Pos(tuple.start+1), len(members))
	for _, member := range members {
		list = append(list, d.node(member.node))
	}
	return list
}

// countListed bounds the work on lists that many nodes share.
func (d *debugReader) countListed(pos ir.Pos, members int) {
	d.listed += members
	if d.listed > 4*len(d.src) {
		ir.Refuse(pos, "this list of debug metadata is used too often for its length")
	}
}

// locate reads the location of the current instruction.
func (d *debugReader) locate() {
	if l := d.location(d.nodeUse()); l != nil {
		d.Locations = append(d.Locations, ir.Located{Pos: d.instPos, Location: l})
	}
}

// locateLoop notes the locations among the metadata of the current instruction's loop.
func (d *debugReader) locateLoop(options []field) {
	var span ir.Span
	for _, option := range options {
		if l := d.location(option.node); span.Start == nil {
			span.Start = l
		} else if l != nil {
			span.End = l
		}
	}
	if span.Start != nil {
		d.Loops[d.instPos] = span
	}
}

// describe reads what a function or a variable is in the source.
func (d *debugReader) describe(g *ir.Global) {
	switch n := d.nodeUse(); {
	case g.Kind == ir.Function && d.kindOf(n) == "DISubprogram":
		d.subprograms[g] = d.node(n)
	case g.Kind == ir.Variable && d.kindOf(n) == "DIGlobalVariableExpression":
		d.Globals = append(d.Globals, ir.DebugGlobal{Global: g, Value: d.node(n)})
	}
}

// finish reads what is left, and checks that every walk outward through scopes and inlined calls ends.
func (d *debugReader) finish() {
	d.readAll()
	scopes, calls := map[*debuginfo.Node]int32{}, map[*debuginfo.Location]int32{}
	scopeOf := func(n *debuginfo.Node) *debuginfo.Node { return n.Scope }
	callOf := func(l *debuginfo.Location) *debuginfo.Location { return l.InlinedAt }
	for _, start := range d.referred {
		n, l := d.nodes[start], d.locations[start]
		if n != nil && leadsBack(n, start, scopes, scopeOf) {
			ir.Refuse(ir.Pos(start+1), "the scopes around this node lead back to one of themselves")
		}
		if l != nil && leadsBack(l, start, calls, callOf) {
			ir.Refuse(ir.Pos(start+1), "the calls that this location is inlined at lead back to one of themselves")
		}
		if n != nil && n.Scope != nil && n.Scope.Tag == dwarf.TagCompileUnit {
			n.Scope = nil
		}
	}
}

// leadsBack follows a chain until it meets what a walk has marked, and reports whether that was its own.
func leadsBack[T any](from *T, walk int32, marks map[*T]int32, next func(*T) *T) bool {
	for at := from; at != nil; at = next(at) {
		if mark, seen := marks[at]; seen {
			return mark == walk
		}
		marks[at] = walk
	}
	return false
}
