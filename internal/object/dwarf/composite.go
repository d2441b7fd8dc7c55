package dwarf

import (
	"debug/dwarf"

	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/object"
)

// fillComposite fills in an array, a struct, a class, a union or an enumeration.
func (w *writer) fillComposite(e *entry, n *debuginfo.Node) {
	w.addCommon(e, n)
	e.flag(dwarf.AttrDeclaration, n.Has(debuginfo.Declaration))
	if !n.Has(debuginfo.Declaration) && (n.Tag != dwarf.TagArrayType || n.Has(debuginfo.Vector)) {
		e.number(dwarf.AttrByteSize, n.Size/8)
	}
	e.refer(dwarf.AttrContainingType, w.entryOf(n.VTableHolder))
	w.addTemplateParameters(e, n.TemplateParams)
	for _, element := range n.Elements {
		switch {
		case element == nil:
		case element.Tag == dwarf.TagSubrangeType:
			w.addDimension(e, element)
		case element.Tag == dwarf.TagEnumerator:
			own := e.child(dwarf.TagEnumerator)
			w.text(own, dwarf.AttrName, element.Name)
			addConstant(own, dwarf.AttrConstValue, element.Value, n.Type)
		case element.Tag == dwarf.TagVariantPart:
			w.addVariants(e, element)
		case element.Tag == dwarf.TagFriend:
			e.child(dwarf.TagFriend).refer(dwarf.AttrFriend, w.entryOf(element.Type))
		case element.Tag == dwarf.TagInheritance, element.Tag == dwarf.TagMember && !element.Has(debuginfo.StaticMember):
			w.addMember(e, element)
		default:
			w.entryOf(element) // which others may refer to, and which finds its way here by its scope
		}
	}
}

func (w *writer) addDimension(array *entry, n *debuginfo.Node) {
	e := array.child(dwarf.TagSubrangeType)
	if n.LowerBound != nil && n.LowerBound.Number.Sign() != 0 {
		addConstant(e, dwarf.AttrLowerBound, n.LowerBound, nil)
	}
	if n.Value != nil && n.Value.Number.Sign() >= 0 {
		addConstant(e, dwarf.AttrCount, n.Value, nil)
	} else {
		e.refer(dwarf.AttrCount, w.locals[n.Related])
	}
}

// addMember adds a field or a base class.
func (w *writer) addMember(parent *entry, n *debuginfo.Node) *entry {
	e := parent.child(n.Tag)
	w.addCommon(e, n)
	switch {
	case n.Has(debuginfo.Virtual):
		// The object's virtual table has the distance to a virtual base, at Offset bytes before its start.
		var code object.Data
		code.Byte(opDup, debuginfo.OpDeref, opConstUnsigned)
		code.Unsigned(n.Offset)
		code.Byte(opMinus, debuginfo.OpDeref, opPlus)
		e.expression(dwarf.AttrDataMemberLoc, code)
	case n.Has(debuginfo.BitField):
		e.number(dwarf.AttrBitSize, n.Size)
		e.number(dwarf.AttrDataBitOffset, n.Offset)
	default:
		e.number(dwarf.AttrDataMemberLoc, n.Offset/8)
	}
	return e
}

// addVariants adds the variants of one of Rust's enums. The one without a value is chosen by all others.
func (w *writer) addVariants(parent *entry, n *debuginfo.Node) {
	part := parent.child(dwarf.TagVariantPart)
	var chooserType *debuginfo.Node
	if n.Related != nil && n.Related.Tag == dwarf.TagMember {
		part.refer(dwarf.AttrDiscr, w.addMember(part, n.Related))
		chooserType = n.Related.Type
	}
	for _, member := range n.Elements {
		if member == nil || member.Tag != dwarf.TagMember {
			continue
		}
		variant := part.child(dwarf.TagVariant)
		addConstant(variant, dwarf.AttrDiscrValue, member.Value, chooserType)
		w.addMember(variant, member)
	}
}
