package dwarf

import (
	"debug/dwarf"
	"encoding/binary"
	"math/big"

	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/object"
)

const attrVector dwarf.Attr = 0x2107 // GNU's

// entryOf returns the entry of a type, a namespace, a function, a global variable or an import, or nil for anything
// else. A new one is empty until fillEntries, so a long chain of types is no deep recursion.
func (w *writer) entryOf(n *debuginfo.Node) *entry {
	switch {
	case n == nil || w.entries[n] != nil:
		return w.entries[n]
	case n.Tag == 0 || n.Tag == dwarf.TagCompileUnit || n.Tag == debuginfo.TagGlobalValue || n.IsBlock():
		return nil
	case n.Tag == dwarf.TagSubprogram && n.Has(debuginfo.Definition):
		return w.abstractOf(n)
	}
	e := w.parentOf(n).child(n.Tag)
	w.entries[n], w.empty = e, append(w.empty, n)
	return e
}

// parentOf returns the entry that a node's stands in. A definition that has a declaration stands at the top.
func (w *writer) parentOf(n *debuginfo.Node) *entry {
	if n.Related != nil && (n.Tag == dwarf.TagSubprogram || n.Tag == dwarf.TagVariable) {
		return w.unit
	}
	for scope := n.Scope; scope != nil; scope = scope.Scope {
		if e := w.entryOf(scope); e != nil {
			return e
		}
	}
	return w.unit
}

func (w *writer) fillEntries() {
	for ; len(w.empty) > 0; w.empty = w.empty[1:] {
		w.fill(w.entries[w.empty[0]], w.empty[0])
	}
}

func (w *writer) fill(e *entry, n *debuginfo.Node) {
	switch n.Tag {
	case dwarf.TagSubprogram:
		w.fillFunction(e, n)
	case dwarf.TagVariable, dwarf.TagMember:
		w.fillVariable(e, n)
	case dwarf.TagSubroutineType:
		addFlags(e, n)
		w.addResult(e, n)
		w.addParameters(e, n)
	case dwarf.TagImportedDeclaration, dwarf.TagImportedModule:
		w.addCommon(e, n)
		e.refer(dwarf.AttrImport, w.entryOf(n.Related))
	case dwarf.TagPtrToMemberType:
		w.addCommon(e, n)
		e.refer(dwarf.AttrContainingType, w.entryOf(n.Related))
	case dwarf.TagBaseType:
		w.addCommon(e, n)
		e.number(dwarf.AttrEncoding, uint64(n.Encoding))
		e.number(dwarf.AttrByteSize, (n.Size+7)/8)
	case dwarf.TagArrayType, dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType, dwarf.TagEnumerationType:
		w.fillComposite(e, n)
	default:
		w.addCommon(e, n)
	}
}

// addCommon adds the attributes that mean the same for every node.
func (w *writer) addCommon(e *entry, n *debuginfo.Node) {
	w.text(e, dwarf.AttrName, n.Name)
	w.text(e, dwarf.AttrLinkageName, n.LinkageName)
	if n.Line > 0 {
		e.number(dwarf.AttrDeclFile, uint64(w.fileNumber(n.File)))
		e.number(dwarf.AttrDeclLine, uint64(n.Line))
	}
	if n.Tag != dwarf.TagSubprogram {
		e.refer(dwarf.AttrType, w.entryOf(n.Type))
	}
	if n.Align > 0 {
		e.number(dwarf.AttrAlignment, n.Align/8)
	}
	addFlags(e, n)
}

var plainFlags = []struct {
	flag debuginfo.Flags
	attr dwarf.Attr
}{
	{debuginfo.Artificial, dwarf.AttrArtificial}, {debuginfo.Explicit, dwarf.AttrExplicit},
	{debuginfo.Prototyped, dwarf.AttrPrototyped}, {debuginfo.Vector, attrVector},
	{debuginfo.LValueReference, dwarf.AttrReference}, {debuginfo.RValueReference, dwarf.AttrRvalueReference},
	{debuginfo.ExportsSymbols, dwarf.AttrExportSymbols}, {debuginfo.NoReturn, dwarf.AttrNoreturn},
	{debuginfo.EnumClass, dwarf.AttrEnumClass}, {debuginfo.Deleted, dwarf.AttrDeleted},
	{debuginfo.Main, dwarf.AttrMainSubprogram}, {debuginfo.Defaulted, dwarf.AttrDefaultValue},
}

// DWARF's numbers for the flags that exclude one another.
var (
	accesses     = map[debuginfo.Flags]uint64{debuginfo.Public: 1, debuginfo.Protected: 2, debuginfo.Private: 3}
	virtualities = map[debuginfo.Flags]uint64{debuginfo.Virtual: 1, debuginfo.PureVirtual: 2}
	passings     = map[debuginfo.Flags]uint64{debuginfo.PassByReference: 4, debuginfo.PassByValue: 5}
)

func addFlags(e *entry, n *debuginfo.Node) {
	for _, plain := range plainFlags {
		e.flag(plain.attr, n.Has(plain.flag))
	}
	choose := func(attr dwarf.Attr, number uint64) {
		if number != 0 {
			e.number(attr, number)
		}
	}
	choose(dwarf.AttrAccessibility, accesses[n.Flags&debuginfo.Public])
	choose(dwarf.AttrVirtuality, virtualities[n.Flags&(debuginfo.Virtual|debuginfo.PureVirtual)])
	choose(dwarf.AttrCalling, passings[n.Flags&(debuginfo.PassByReference|debuginfo.PassByValue)])
}

// fillFunction adds what a function is, apart from its code.
func (w *writer) fillFunction(e *entry, n *debuginfo.Node) {
	if n.Related != nil && n.Related.Tag == dwarf.TagSubprogram && !n.Related.Has(debuginfo.Definition) {
		e.refer(dwarf.AttrSpecification, w.entryOf(n.Related))
		if n.LinkageName != n.Related.LinkageName {
			w.text(e, dwarf.AttrLinkageName, n.LinkageName)
		}
		if n.Line != n.Related.Line || n.File != n.Related.File {
			e.number(dwarf.AttrDeclFile, uint64(w.fileNumber(n.File)))
			e.number(dwarf.AttrDeclLine, uint64(n.Line))
		}
		return
	}
	w.addCommon(e, n)
	w.addResult(e, n.Type)
	e.flag(dwarf.AttrExternal, !n.Has(debuginfo.Local))
	if n.Flags&(debuginfo.Virtual|debuginfo.PureVirtual) != 0 {
		index := binary.AppendUvarint([]byte{opConstUnsigned}, uint64(n.Number))
		e.expression(dwarf.AttrVtableElemLoc, object.Data{Bytes: index})
		e.refer(dwarf.AttrContainingType, w.entryOf(n.VTableHolder))
	}
	if !n.Has(debuginfo.Definition) {
		e.flag(dwarf.AttrDeclaration, true)
		w.addParameters(e, n.Type)
	}
	w.addTemplateParameters(e, n.TemplateParams)
}

func (w *writer) addResult(e *entry, signature *debuginfo.Node) {
	if signature != nil && len(signature.Elements) > 0 {
		e.refer(dwarf.AttrType, w.entryOf(signature.Elements[0]))
	}
}

func (w *writer) addParameters(e *entry, signature *debuginfo.Node) {
	if signature == nil {
		return
	}
	for _, t := range signature.Elements[min(1, len(signature.Elements)):] {
		if t == nil {
			e.child(dwarf.TagUnspecifiedParameters)
			continue
		}
		parameter := e.child(dwarf.TagFormalParameter)
		parameter.refer(dwarf.AttrType, w.entryOf(t))
		parameter.flag(dwarf.AttrArtificial, t.Has(debuginfo.Artificial))
	}
}

func isVariadic(signature *debuginfo.Node) bool {
	return signature != nil && len(signature.Elements) > 1 && signature.Elements[len(signature.Elements)-1] == nil
}

func (w *writer) addTemplateParameters(e *entry, parameters []*debuginfo.Node) {
	for _, n := range parameters {
		if n == nil || n.Tag == 0 || n.Tag == debuginfo.TagTemplatePack && e.tag == debuginfo.TagTemplatePack {
			continue
		}
		own := e.child(n.Tag)
		w.addCommon(own, n)
		addConstant(own, dwarf.AttrConstValue, n.Value, n.Type)
		if n.Tag == debuginfo.TagTemplatePack {
			w.addTemplateParameters(own, n.Elements)
		}
	}
}

// addConstant adds a constant of some type, unless it is nil.
func addConstant(e *entry, attr dwarf.Attr, c *debuginfo.Constant, t *debuginfo.Node) {
	if c == nil {
		return
	}
	if t = t.Underlying(); t != nil && t.Tag == dwarf.TagEnumerationType {
		t = t.Type.Underlying()
	}
	n, encoding := c.Number, uint16(0)
	if t != nil {
		encoding = t.Encoding
	}
	isSigned := encoding == debuginfo.EncodingSigned || encoding == debuginfo.EncodingSignedChar
	if isSigned && c.Width > 1 && n.Bit(c.Width-1) == 1 {
		n = new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(c.Width)))
	}
	switch {
	case encoding == debuginfo.EncodingFloat || !n.IsInt64() && !n.IsUint64():
		size := max(c.Width, n.BitLen())
		if t != nil && t.Size <= 8*mostImplicitBytes {
			size = max(size, int(t.Size))
		}
		appendCounted(e.add(attr, formBlock), object.Data{Bytes: littleEndian(n, (size+7)/8)})
	case n.IsInt64() && (isSigned || n.Sign() < 0):
		e.signed(attr, n.Int64())
	default:
		e.number(attr, n.Uint64())
	}
}
