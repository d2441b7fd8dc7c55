package vectorize

// These are all the numbers that the choice has beside the prices.

// A price must be below these shares of another to beat it. Prices have an error, and larger code has costs that no
// price shows, so a near tie goes to the smaller code.
const (
	beatsScalar  = 0.85
	beatsSmaller = 0.97
)

// Each candidate is compiled, which takes time. These bound the search.
const (
	// roomy is the micro-ops of a body that is not widened or interleaved further: the loop's own few instructions
	// are lost among them.
	roomy = 64
	// hopeless is the price, over the scalar loop's, from which more lanes are not tried.
	hopeless = 1.5
	// ample is the gain from which rivals are not tried: fewer lanes, the unrolled scalar loop, or the loop around it.
	// None of them has been seen to gain that much.
	ample = 3
	// usualParts is the interleave count that is tried, and twice that where the body waits for its own results.
	usualParts = 4
	// fewLanes is the width that the search starts from if accesses go lane by lane, which is slow to compile. It is
	// also the narrowest tail: fewer lanes do not repay a stage.
	fewLanes = 4
	// bitmapLanes is the least width that the search starts from if the loop reads a bitmap. Making a mask of its bits
	// takes as long for few lanes as for many, and longer for a part of a byte.
	bitmapLanes = 16
	// narrowestVector is the bits below which narrower vectors are not tried, since they take the same instructions.
	narrowestVector = 128
	// longTrips is the count from which a loop is priced by its main stage alone.
	longTrips = 1024
	// samples is how many trip counts stand for a range of them.
	samples = 24
)

// What makes a loop minor, a minor one short, and its vectors worth their size; see minor.go.
const (
	minorShare = 1.0 / 8
	fewTrips   = 16
	// minorGain is how many times as fast vectors must make a minor loop.
	minorGain = 1.5
)

// The branches between the stages are not compiled with each candidate. A test holds these to the compiled code.
const (
	// stageCycles is about what it takes to find where a further stage ends, and to enter or skip it.
	stageCycles = 2
	// handoverCycles is about what it takes to start the scalar loop from where the stages got to.
	handoverCycles = 2
)

// What is assumed of an inner loop whose count differs by lane.
const (
	// searchTrips is its count, if it ends by what it finds.
	searchTrips = 16
	// slowestLane is the count of the vector loop, over that of an average lane.
	slowestLane = 2
)

// accumulatorShare is the part of the vector registers that the sums of interleaved parts may take. The body of one
// part needs the rest.
const accumulatorShare = 0.75
