package debuginfo

import (
	"debug/dwarf"
	"strings"
)

// Kinds gives the tag of each kind of metadata that is a Node. Where it is 0, the node states its own.
var Kinds = map[string]dwarf.Tag{
	"DICompileUnit": dwarf.TagCompileUnit, "DINamespace": dwarf.TagNamespace, "DIModule": dwarf.TagModule,
	"DISubprogram": dwarf.TagSubprogram, "DILexicalBlock": dwarf.TagLexDwarfBlock, "DILexicalBlockFile": TagFileChange,
	"DIGlobalVariable": dwarf.TagVariable, "DILocalVariable": dwarf.TagVariable,
	"DIGlobalVariableExpression": TagGlobalValue,
	"DIBasicType":                dwarf.TagBaseType, "DIDerivedType": 0, "DICompositeType": 0,
	"DISubroutineType": dwarf.TagSubroutineType, "DIEnumerator": dwarf.TagEnumerator,
	"DISubrange":               dwarf.TagSubrangeType,
	"DITemplateTypeParameter":  dwarf.TagTemplateTypeParameter,
	"DITemplateValueParameter": dwarf.TagTemplateValueParameter,
	"DIImportedEntity":         0,
}

// GNU's tags for the parameters of templates.
const (
	TagTemplateTemplate dwarf.Tag = 0x4106
	TagTemplatePack     dwarf.Tag = 0x4107
)

// Tags gives DWARF's tags by their names, less DW_TAG_.
var Tags = map[string]dwarf.Tag{
	"array_type": dwarf.TagArrayType, "atomic_type": dwarf.TagAtomicType, "base_type": dwarf.TagBaseType,
	"class_type": dwarf.TagClassType, "const_type": dwarf.TagConstType, "enumeration_type": dwarf.TagEnumerationType,
	"friend": dwarf.TagFriend, "imported_declaration": dwarf.TagImportedDeclaration,
	"imported_module": dwarf.TagImportedModule, "inheritance": dwarf.TagInheritance, "member": dwarf.TagMember,
	"pointer_type": dwarf.TagPointerType, "ptr_to_member_type": dwarf.TagPtrToMemberType,
	"reference_type": dwarf.TagReferenceType, "restrict_type": dwarf.TagRestrictType,
	"rvalue_reference_type": dwarf.TagRvalueReferenceType, "structure_type": dwarf.TagStructType,
	"template_alias": dwarf.TagTypedef, "template_value_parameter": dwarf.TagTemplateValueParameter,
	"typedef": dwarf.TagTypedef, "union_type": dwarf.TagUnionType, "unspecified_type": dwarf.TagUnspecifiedType,
	"variable": dwarf.TagVariable, "variant_part": dwarf.TagVariantPart, "volatile_type": dwarf.TagVolatileType,
	"GNU_template_template_param": TagTemplateTemplate, "GNU_template_parameter_pack": TagTemplatePack,
}

// FlagsByName gives the flags by LLVM's words for them. Others tell a debugger nothing.
var FlagsByName = map[string]Flags{
	"DIFlagPrivate": Private, "DIFlagProtected": Protected, "DIFlagPublic": Public, "DIFlagFwdDecl": Declaration,
	"DIFlagVirtual": Virtual, "DIFlagArtificial": Artificial, "DIFlagExplicit": Explicit,
	"DIFlagPrototyped":    Prototyped,
	"DIFlagObjectPointer": ObjectPointer, "DIFlagVector": Vector, "DIFlagStaticMember": StaticMember,
	"DIFlagLValueReference": LValueReference, "DIFlagRValueReference": RValueReference,
	"DIFlagExportSymbols": ExportsSymbols, "DIFlagBitField": BitField, "DIFlagNoReturn": NoReturn,
	"DIFlagTypePassByValue": PassByValue, "DIFlagTypePassByReference": PassByReference, "DIFlagEnumClass": EnumClass,
	"DISPFlagVirtual": Virtual, "DISPFlagPureVirtual": PureVirtual, "DISPFlagLocalToUnit": Local,
	"DISPFlagDefinition": Definition, "DISPFlagDeleted": Deleted, "DISPFlagMainSubprogram": Main,
	"LineTablesOnly": LinesOnly, "DebugDirectivesOnly": LinesOnly, "NoDebug": Silent,

	// Fields that are true or false.
	"isLocal": Local, "isDefinition": Definition, "isUnsigned": Unsigned, "exportSymbols": ExportsSymbols,
	"defaulted": Defaulted,
}

// The encodings of base types that decide how a constant is read.
const (
	EncodingFloat      = 0x04
	EncodingSigned     = 0x05
	EncodingSignedChar = 0x06
)

// Encodings gives DWARF's encodings of base types by their names, less DW_ATE_.
var Encodings = map[string]uint16{
	"address": 0x01, "boolean": 0x02, "complex_float": 0x03, "float": EncodingFloat, "signed": EncodingSigned,
	"signed_char": EncodingSignedChar, "unsigned": 0x07, "unsigned_char": 0x08, "signed_fixed": 0x0d,
	"unsigned_fixed": 0x0e, "UTF": 0x10, "lo_user": 0x80,
}

var languages = map[string]uint16{
	"C89": 0x01, "C": 0x02, "C_plus_plus": 0x04, "C99": 0x0c, "ObjC": 0x10, "D": 0x13, "OpenCL": 0x15, "Go": 0x16,
	"C_plus_plus_03": 0x19, "C_plus_plus_11": 0x1a, "Rust": LanguageRust, "C11": 0x1d, "Swift": 0x1e, "Julia": 0x1f,
	"C_plus_plus_14": 0x21,
}

// LanguageNamed returns DWARF's number for a language, named without DW_LANG_. A later C++ gets that of the latest
// in DWARF 5, and any other language that of C, in whose terms a debugger can still show it.
func LanguageNamed(name string) uint16 {
	if number, ok := languages[name]; ok {
		return number
	}
	if strings.HasPrefix(name, "C_plus_plus") {
		return languages["C_plus_plus_14"]
	}
	return languages["C11"]
}
