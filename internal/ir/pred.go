package ir

// Pred is a comparison, as the set of outcomes for which it holds.
type Pred uint8

// The outcomes, and what kind of operands they are of.
const (
	IfEqual Pred = 1 << iota
	IfGreater
	IfLess
	IfUnordered
	unsignedPred
	signedPred

	outcomes = IfEqual | IfGreater | IfLess
)

// The predicates of ICmp.
const (
	EQ  = unsignedPred | IfEqual
	NE  = unsignedPred | IfGreater | IfLess
	UGT = unsignedPred | IfGreater
	UGE = UGT | IfEqual
	ULT = unsignedPred | IfLess
	ULE = ULT | IfEqual
	SGT = signedPred | IfGreater
	SGE = SGT | IfEqual
	SLT = signedPred | IfLess
	SLE = SLT | IfEqual
)

// The predicates of FCmp.
const (
	FFalse Pred = iota
	FOEQ
	FOGT
	FOGE
	FOLT
	FOLE
	FONE
	FORD
	FUNO
	FUEQ
	FUGT
	FUGE
	FULT
	FULE
	FUNE
	FTrue
)

// IsFloat reports whether p is a predicate of FCmp.
func (p Pred) IsFloat() bool { return p <= FTrue }

// IsSigned reports whether p orders integers as signed.
func (p Pred) IsSigned() bool { return p&signedPred != 0 }

// IsEquality reports whether p is EQ or NE.
func (p Pred) IsEquality() bool { return p == EQ || p == NE }

// Not returns the predicate that holds exactly when p does not.
func (p Pred) Not() Pred {
	if p.IsFloat() {
		return p ^ FTrue
	}
	return p ^ outcomes
}

// Swapped returns the predicate that gives p's result on exchanged operands.
func (p Pred) Swapped() Pred { return p&^(IfGreater|IfLess) | p&IfGreater<<1 | p&IfLess>>1 }

// Signed returns the signed twin of an integer predicate.
func (p Pred) Signed() Pred {
	if p.IsEquality() {
		return p
	}
	return p&outcomes | signedPred
}

// Unsigned returns the unsigned twin of an integer predicate.
func (p Pred) Unsigned() Pred { return p&outcomes | unsignedPred }

var predNames = [...]string{
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
	EQ: "eq", NE: "ne", UGT: "ugt", UGE: "uge", ULT: "ult", ULE: "ule", SGT: "sgt", SGE: "sge", SLT: "slt", SLE: "sle",
}

// String returns LLVM's spelling of p.
func (p Pred) String() string { return predNames[p] }
