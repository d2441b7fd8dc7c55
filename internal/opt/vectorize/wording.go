package vectorize

import "fmt"

// Why words the reason of a report for someone who compiles C or writes IR.
func (r *LoopReport) Why() string {
	if r.Reason == Faster {
		return fmt.Sprintf("%.1f times as fast as the scalar loop, by its price", r.Speedup)
	}
	if r.Reason == Tiled {
		return fmt.Sprintf("its nest is tiled, and %.1f times as fast as the plain one, by its price", r.Speedup)
	}
	return r.Reason.String()
}

// String words a reason as a clause about the loop.
func (r Reason) String() string { return reasonWords[r] }

var reasonWords = [numReasons]string{
	Faster: "vectors are faster, by their price",
	Forced: "a flag or its metadata asks for it",
	Tiled:  "tiles are faster than the plain nest, by their price",

	NoFaster:             "vectors would be no faster",
	TooShortToPay:        "it has too few iterations to repay the work around a vector loop",
	TooFewIterations:     "it has too few iterations",
	ShortSearch:          "it is a search of too few elements",
	MinorSearch:          "it is a search, which is likely to be short, and a small part of its function",
	MinorShortLoop:       "it has few iterations, and is a small part of its function",
	InnerLoopsAreBetter:  "its inner loops are the better ones to vectorize",
	StraightCodeIsBetter: "it is as fast with its body vectorized as straight-line code",
	InsideVectorLoop:     "it runs in every lane of the loop around it",
	InsideTiles:          "it runs in the tiles of the nest around it",

	TurnedOff:         "-force-vector-width=1 turns the vectorizer off",
	ThreadsAreLanes:   "the lanes of a GPU are its threads",
	NoVectorUnit:      "the target has no vector arithmetic",
	TargetRefuses:     "the target cannot compile it in vectors",
	AlreadyVectorized: "its metadata says that it is vectorized already",
	MetadataForbids:   "its metadata forbids vectorizing it",
	AttributesForbid:  "its function is marked optnone, optsize or strictfp",

	TooLarge:        "it is too large",
	TooManyAccesses: "it has too many loads and stores",
	TooManyCarried:  "too many values cross its iterations",
	TooManyChecks:   "it would need too many checks for overlap",

	SeveralEntries:   "it has several ways in, or several ways back to its start",
	IrreducibleCycle: "it holds a cycle with several ways in",
	Endless:          "it never ends",
	DividesAfterExit: "it could divide by zero in an iteration after its exit",
	LoadsAfterExit:   "it could load from unmapped memory in an iteration after its exit",
	ReadsPastObject:  "it would read beyond its exit, in memory that is not known to be readable",
	CheckAlwaysFails: "a check at run time would always fail",

	Calls:              "it calls a function",
	CallsMathWithErrno: "it calls a math function that may set errno",
	VolatileAccess:     "it has a volatile or atomic access",
	AccessedType:       "it accesses a type that cannot be a lane",
	ComputedType:       "it computes on a type that cannot be a lane",
	NoVectorForm:       "it has an instruction with no vector form",

	Recurrence:     "each iteration needs a result of the one before, in a way that is no reduction",
	FloatOrder:     "it combines floating-point numbers in an order that vectors would change",
	NonIntegerScan: "it uses each step of a reduction of conditions",

	UpdatesOnePlace:     "every iteration updates one place in memory",
	NeighbourDependence: "each iteration accesses memory that its neighbour stores to",
	ReloadsStore:        "it accesses what it has just stored",
	IndirectConflict:    "two iterations may access the same element, through indices that depend on data",
	UncheckableOverlap:  "a store may overlap another access, at addresses that cannot be checked ahead",
	ReloadsField:        "it loads a pointer or a bound anew in each iteration, since a store may change it",

	DeepNest:               "it holds a nest of loops",
	InnerLoopStores:        "its inner loop stores",
	InnerLoopLeaves:        "an inner loop can leave it",
	InnerLoopIsConditional: "its inner loop has several ways in, or several ways back to its start",
	InnerCountVaries:       "its inner loop can leave it, and may run a different number of times in each iteration",
	InnerLoopAndExit:       "it has both an inner loop and an exit that depends on data",
	InnerLoopOrder:         "its work cannot be put in order around its inner loop",
	RecurrenceInNest:       "a value crosses its iterations that is no reduction",
}
