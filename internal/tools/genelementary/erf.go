package main

import "math/big"

// workingBits leaves far more digits than a double has after the cancellation in scaledErfc.
const workingBits = 300

// erfcCentre is the x that the variable of the polynomial for erfc takes to 0.
var erfcCentre = big.NewRat(5, 2)

func precise(x *big.Rat) *big.Float { return new(big.Float).SetPrec(workingBits).SetRat(x) }

func rational(x *big.Float) *big.Rat {
	r, _ := x.Rat(nil)
	return r
}

// erfSlope returns 2/√π.
func erfSlope(quarterTurn *big.Rat) *big.Rat {
	square := precise(new(big.Rat).Quo(big.NewRat(2, 1), quarterTurn))
	return rational(square.Sqrt(square))
}

// erfTerm returns the coefficient of x^2k in (erf(x) - x) / x.
func erfTerm(slope *big.Rat, k int64) *big.Rat {
	if k == 0 {
		return sum(slope, big.NewRat(-1, 1))
	}
	return product(slope, product(overFactorial(-alternating(k), k), big.NewRat(1, 2*k+1)))
}

// scaledErfc returns erfc(x) * exp(x²), which is the sum over k of x^2k / k! - slope * 2^k x^(2k+1) / (2k+1)!!.
func scaledErfc(x, slope *big.Rat) *big.Rat {
	const enough = 400 // terms, for an x of up to 6
	square, total := precise(product(x, x)), precise(new(big.Rat))
	even, odd := precise(big.NewRat(1, 1)), precise(product(slope, x))
	for k := int64(1); k < enough; k++ {
		total.Add(total, even).Sub(total, odd)
		even.Mul(even, square).Mul(even, precise(big.NewRat(1, k)))
		odd.Mul(odd, square).Mul(odd, precise(big.NewRat(2, 2*k+1)))
	}
	return rational(total)
}

// erfcPolynomial approximates scaledErfc from 1 to limit, in t = (x - erfcCentre) / (x + erfcCentre). It economizes
// the polynomial through evenly spaced points, of which there are enough to leave no error worth counting.
func erfcPolynomial(slope *big.Rat, limit int64, degree int) polynomial {
	inThousandths := func(x int64) int64 { return 1000 * (2*x - 5) / (2*x + 5) }
	low, high := inThousandths(1)-1, inThousandths(limit)+1
	one, points, differences := big.NewRat(1, 1), make([]*big.Rat, terms), make([]*big.Rat, terms)
	for i := range points {
		t := big.NewRat(low*(terms-1)+(high-low)*int64(i), 1000*(terms-1))
		x := product(erfcCentre, new(big.Rat).Quo(sum(one, t), new(big.Rat).Sub(one, t)))
		points[i], differences[i] = t, scaledErfc(x, slope)
	}
	// Newton's divided differences.
	for order := 1; order < terms; order++ {
		for i := terms - 1; i >= order; i-- {
			rise := new(big.Rat).Sub(differences[i], differences[i-1])
			differences[i] = rise.Quo(rise, new(big.Rat).Sub(points[i], points[i-order]))
		}
	}
	var through polynomial
	for i := terms - 1; i >= 0; i-- {
		through = polynomial{differences[i]}.plus(through, one, 1).plus(through, new(big.Rat).Neg(points[i]), 0)
	}
	return economized(func(k int64) *big.Rat { return through[k] }, low, high, degree)
}
