package gcn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/testing/gputest"
)

// verifier checks, along the path that a wave takes, what hardware leaves to software: that loads are waited for,
// that hazards have their wait states, that accesses can be replayed, and that a vector instruction has one
// source on the constant bus.
type verifier struct {
	cpu      string
	counters map[string][]*instruction // the accesses that may be under way, oldest first
	recent   []*instruction            // one for each wait state, newest last
	clause   []*instruction            // the accesses of one kind that ran last, with nothing between them
	lenient  bool                      // see Code.Lenient
}

func (in *instruction) is(prefix string) bool { return strings.HasPrefix(in.name, prefix) }

func (in *instruction) isVectorMemory() bool {
	return in.is("global_") || in.is("flat_") || in.is("scratch_") || in.is("buffer_")
}

func (in *instruction) written() []operand { return in.operands[:in.results] }

func (in *instruction) sources() []operand {
	switch {
	case in.is("v_div_fmas"):
		return append(slices.Clone(in.operands[1:]), specials["vcc"])
	case in.is("v_fmac") || in.is("v_swap"):
		return in.operands
	}
	return in.operands[in.results:]
}

func anyOverlap(a, b []operand, where func(operand) bool) bool {
	return slices.ContainsFunc(a, func(o operand) bool { return where(o) && slices.ContainsFunc(b, o.overlaps) })
}

func isScalar(o operand) bool { return !o.isVector() }

func always(operand) bool { return true }

func (v *verifier) check(in *instruction) {
	v.checkWaits(in)
	v.checkReplay(in)
	for i, earlier := range slices.Backward(v.recent) {
		if needed := v.distance(earlier, in); needed > len(v.recent)-1-i {
			gputest.Fail("a hazard needs %d wait states after %s", needed, earlier.text)
		}
	}
	if v.recent = append(v.recent, in); in.name == "s_nop" {
		v.recent = append(v.recent, slices.Repeat([]*instruction{in}, int(in.operands[0].value))...)
	}
	v.recent = v.recent[max(0, len(v.recent)-5):]
	if in.is("v_") && !strings.HasSuffix(in.name, "lane_b32") {
		bus := map[operand]bool{}
		for _, o := range in.sources() {
			if o.negated, o.absolute = false, false; o.literal || o.words > 0 && isScalar(o) {
				bus[o] = true
			}
		}
		if len(bus) > 1 {
			gputest.Fail("the constant bus carries %d sources", len(bus))
		}
	}
}

// checkReplay makes sure that a clause, which a page fault repeats under XNACK, overwrites none of its own sources.
func (v *verifier) checkReplay(in *instruction) {
	isScalarLoad := in.is("s_load")
	if !isScalarLoad && !in.isVectorMemory() || in.is("buffer_") {
		v.clause = nil
		return
	}
	if len(v.clause) > 0 && v.clause[0].is("s_load") != isScalarLoad {
		v.clause = nil
	}
	followsLoad := slices.ContainsFunc(v.clause, func(earlier *instruction) bool { return earlier.results > 0 })
	v.clause = append(v.clause, in)
	isLoneAtomic := len(v.clause) == 1 && strings.Contains(in.name, "atomic") // it is done whole, or not at all
	if isLoneAtomic || v.lenient && !followsLoad {
		return
	}
	for _, writer := range v.clause {
		for _, reader := range v.clause {
			if anyOverlap(writer.written(), reader.sources(), always) {
				gputest.Fail("%s cannot be replayed after %s", reader.text, writer.text)
			}
		}
	}
}

// queueOf tells apart the accesses that return in order among themselves. It is empty for those that do not.
func queueOf(in *instruction) string {
	switch {
	case in.is("ds_"):
		return "shared"
	case in.is("s_") || in.is("flat_"):
		return ""
	}
	return "vector"
}

func (v *verifier) checkWaits(in *instruction) {
	if v.counters == nil {
		v.counters = map[string][]*instruction{}
	}
	for counter, accesses := range v.counters {
		ordered := !slices.ContainsFunc(accesses, func(access *instruction) bool { return queueOf(access) == "" })
		if left, waits := in.options[counter]; waits && (left == 0 || ordered) {
			accesses = accesses[max(0, len(accesses)-int(left)):]
			v.counters[counter] = accesses
		}
		for _, access := range accesses {
			follows := in.isVectorMemory() && queueOf(in) != "" && queueOf(in) == queueOf(access)
			if anyOverlap(access.written(), in.sources(), always) || !follows && anyOverlap(access.written(), in.written(), always) {
				gputest.Fail("nothing waits for %s", access.text)
			}
		}
	}
	if in.isVectorMemory() {
		v.counters["vmcnt"] = append(v.counters["vmcnt"], in)
	}
	if in.is("ds_") || in.is("s_load") || in.is("flat_") {
		v.counters["lgkmcnt"] = append(v.counters["lgkmcnt"], in)
	}
}

var transcendental = regexp.MustCompile(`^v_(rcp|rsq|sqrt|exp|log|sin|cos)_`)

// distance is the table of required wait states in AMD's manuals, for the instructions that compilers write.
func (v *verifier) distance(first, second *instruction) int {
	newest := v.cpu == "gfx942"
	if first.isVectorMemory() && second.is("v_") && anyOverlap(first.sources(), second.written(), func(o operand) bool { return o.words > 2 && o.isVector() }) {
		return 1 + int(gputest.Bit(newest))
	}
	if !first.is("v_") {
		return 0
	}
	switch scalars, vectors := anyOverlap(first.written(), second.sources(), isScalar), anyOverlap(first.written(), second.sources(), operand.isVector); {
	case scalars && second.isVectorMemory():
		return 5
	case second.is("v_div_fmas") && slices.ContainsFunc(first.written(), specials["vcc"].overlaps):
		return 4
	case (second.is("v_readlane") || second.is("v_writelane")) && anyOverlap(first.written(), second.operands[2:], isScalar):
		return 4
	case !newest || !second.is("v_"):
	case scalars:
		return 2
	case vectors && (second.is("v_read") || transcendental.MatchString(first.name) && !transcendental.MatchString(second.name)):
		return 1
	}
	return 0
}
