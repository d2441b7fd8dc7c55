package text

import "github.com/weft/weft/internal/ir"

// A pass may take time in step with the size of the values that an instruction works on, as when it folds constants.
// So the large values of a file are limited in their sum. The unit is a word: a lane, or 64 bits of a wider one.
const (
	freeWords = 256     // an instruction's largest value counts only if it has more than these
	maxWords  = 1 << 22 // in a file, beside one for each byte of it
)

// wordsIn returns the size of a value.
func (p *parser) wordsIn(t ir.Type) uint64 {
	if t.IsAggregate() {
		return p.shapes[t].words
	}
	return uint64(t.Lanes() * max(1, (t.ElemBits()+63)/64))
}

// countBulk refuses the instruction with which the large values of the file pass the limit.
func (p *parser) countBulk(in *ir.Inst, args []ir.Value) {
	largest := p.wordsIn(in.Type)
	if in.Op != ir.ExtractLane && in.Op != ir.ExtractValue { // these look at just one part
		for _, arg := range args {
			largest = max(largest, p.wordsIn(p.f.Type(arg)))
		}
	}
	if largest <= freeWords {
		return
	}
	p.bulk += largest
	if p.bulk > maxWords+uint64(len(p.src)) {
		ir.Refuse(in.Pos, "the large values of this file add up to more than the limit of %d lanes or words; "+
			"keep them in memory, and work on them in a loop", maxWords)
	}
}
