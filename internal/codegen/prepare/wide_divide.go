package prepare

import "github.com/weft/weft/internal/ir"

// divideByWords divides integers of up to 128 bits with the machine's division of 64.
//
//	if x and y fit one word { x / y } else { schoolbook division in digits of 32 bits }
func (p *Preparer) divideByWords(x, y ir.Value, remainder bool) ir.Value {
	t := p.Type(x)
	x, y = p.Cast(ir.ZExt, ir.I128, x), p.Cast(ir.ZExt, ir.I128, y)
	short, long, done := p.NewBlock(), p.NewBlock(), p.NewBlock()
	p.Branch(p.CmpInt(ir.EQ, p.Apply(ir.Or, p.highWord(x), p.highWord(y)), 0), 0, short, long)

	p.Block = short
	op := ir.UDiv
	if remainder {
		op = ir.URem
	}
	shortResult := p.Cast(ir.ZExt, ir.I128, p.Apply(op, p.lowWord(x), p.lowWord(y)))
	p.Jump(done)

	p.Block = long
	longResult := p.longQuotient(x, y)
	if remainder {
		longResult = p.Apply(ir.Sub, x, p.Apply(ir.Mul, longResult, y))
	}
	p.Jump(done)

	p.Block = done
	return p.Cast(ir.Trunc, t, p.NewPhi(done, ir.I128, shortResult, longResult))
}

func (p *Preparer) lowWord(x ir.Value) ir.Value  { return p.Cast(ir.Trunc, ir.I64, x) }
func (p *Preparer) highWord(x ir.Value) ir.Value { return p.lowWord(p.ApplyInt(ir.LShr, x, 64)) }
func (p *Preparer) widened(x ir.Value) ir.Value  { return p.Cast(ir.ZExt, ir.I128, x) }

func (p *Preparer) joinWords(high, low ir.Value) ir.Value {
	return p.Apply(ir.Or, p.ApplyInt(ir.Shl, p.widened(high), 64), p.widened(low))
}

// longQuotient has two cases, which share one division of two words by one.
//
// A divisor of one word divides the high word, and then what that leaves together with the low word.
// A longer one gives a quotient of one word. Its leading 64 bits give an estimate, which after a step down is right or
// one too small. The dividend is halved for that, so that the estimate cannot overflow.
func (p *Preparer) longQuotient(x, y ir.Value) ir.Value {
	isShort := p.CmpInt(ir.EQ, p.highWord(y), 0)
	zeros := p.Apply(ir.Ctlz, p.Select(isShort, p.lowWord(y), p.highWord(y)))
	aligned := p.Apply(ir.Shl, y, p.widened(zeros))
	leading := p.Select(isShort, p.lowWord(aligned), p.highWord(aligned))

	oneWord := p.Select(isShort, p.lowWord(y), p.Int(ir.I64, 1))
	high := p.Apply(ir.UDiv, p.highWord(x), oneWord)
	left := p.joinWords(p.Apply(ir.Sub, p.highWord(x), p.Apply(ir.Mul, high, oneWord)), p.lowWord(x))

	dividend := p.Select(isShort, p.Apply(ir.Shl, left, p.widened(zeros)), p.ApplyInt(ir.LShr, x, 1))
	low := p.wordQuotient(dividend, leading)

	estimate := p.widened(p.ApplyInt(ir.USubSat, p.Apply(ir.LShr, low, p.ApplyInt(ir.Xor, zeros, 63)), 1))
	isTooSmall := p.Cmp(ir.UGE, p.Apply(ir.Sub, x, p.Apply(ir.Mul, estimate, y)), y)
	return p.Select(isShort, p.joinWords(high, low), p.Apply(ir.Add, estimate, p.widened(isTooSmall)))
}

// wordQuotient divides two words by one whose top bit is set, where the quotient fits a word. Each of its two digits is
// estimated from the divisor's upper half, which makes it at most two too large.
func (p *Preparer) wordQuotient(x, y ir.Value) ir.Value {
	const digitBits, largestDigit, mostExcess = 32, 1<<32 - 1, 2
	rest, quotient := p.highWord(x), p.Zero(ir.I64)
	for _, place := range [...]int64{digitBits, 0} {
		next := p.ApplyInt(ir.And, p.ApplyInt(ir.LShr, p.lowWord(x), place), largestDigit)
		part := p.Apply(ir.Or, p.ApplyInt(ir.Shl, p.widened(rest), digitBits), p.widened(next))
		digit := p.ApplyInt(ir.UMin, p.Apply(ir.UDiv, rest, p.ApplyInt(ir.LShr, y, digitBits)), largestDigit)
		part = p.Apply(ir.Sub, part, p.Apply(ir.Mul, p.widened(digit), p.widened(y)))
		for range mostExcess {
			onesIfNegative := p.ApplyInt(ir.AShr, p.highWord(part), 63)
			digit = p.Apply(ir.Add, digit, onesIfNegative)
			part = p.Apply(ir.Add, part, p.widened(p.Apply(ir.And, y, onesIfNegative)))
		}
		rest, quotient = p.lowWord(part), p.Apply(ir.Or, p.ApplyInt(ir.Shl, quotient, digitBits), digit)
	}
	return quotient
}
