package vectorize

// Reason is why a loop was vectorized, or why it stays scalar. Each front end puts it in the words of its own
// language, and may fall back on those of wording.go, which are for C and for IR.
type Reason uint8

// The reasons.
const (
	NoReason Reason = iota

	// Grounds for vectorizing a loop.

	Faster
	Forced
	Tiled // by package nest, with the loops inside it

	// A loop that could be vectorized, but is not worth it.

	NoFaster
	TooShortToPay
	TooFewIterations
	ShortSearch
	MinorSearch
	MinorShortLoop
	InnerLoopsAreBetter
	StraightCodeIsBetter
	InsideVectorLoop
	InsideTiles

	// The options, the target or the source say no.

	TurnedOff
	ThreadsAreLanes
	NoVectorUnit
	TargetRefuses
	AlreadyVectorized
	MetadataForbids
	AttributesForbid

	// The loop is past a limit on the vectorizer's work.

	TooLarge
	TooManyAccesses
	TooManyCarried
	TooManyChecks

	// Obstacles in its control flow.

	SeveralEntries
	IrreducibleCycle
	Endless
	DividesAfterExit
	LoadsAfterExit
	ReadsPastObject
	CheckAlwaysFails

	// Obstacles among its instructions.

	Calls
	CallsMathWithErrno
	VolatileAccess
	AccessedType
	ComputedType
	NoVectorForm

	// Obstacles among the values that cross its iterations.

	Recurrence
	FloatOrder
	NonIntegerScan

	// Obstacles in memory.

	UpdatesOnePlace
	NeighbourDependence
	ReloadsStore
	IndirectConflict
	UncheckableOverlap
	ReloadsField

	// Obstacles to vectorizing an outer loop.

	DeepNest
	InnerLoopStores
	InnerLoopLeaves
	InnerLoopIsConditional
	InnerCountVaries
	InnerLoopAndExit
	InnerLoopOrder
	RecurrenceInNest

	numReasons
)

// Remedy is a guess at what would remove an obstacle. Package explain tries it, and words it for each language.
type Remedy uint8

// The remedies.
const (
	NoRemedy           Remedy = iota
	InlineCallee              // the called function should be inlined
	AllowReassociation        // floating-point operations should be free to change their order
	DropErrno                 // math functions should be free not to set errno
	ProvideVectorMath         // math functions should have a vector form
	DeclareNoOverlap          // the pointers should be declared not to overlap
	UseLocalVariable          // the updated value should be kept out of memory
)
