package kernels

// In each of these, assembly that simply followed the source would do something else than the Go compiler's code.

type stack struct {
	a [8]int
	n uint8
}

func (s *stack) pop() int {
	s.n--
	return s.a[s.n&7]
}

//weft:kernel Calc
func calc(s *stack, n uint8) {
	for i := range n {
		if i&3 == 0 {
			s.a[(s.n-1)&7] = s.pop() * 10
		}
	}
}

//weft:kernel Unevaluated
func unevaluated(p *struct{ b [4]int }) (n int) {
	for i := range p.b {
		n += i
	}
	return n
}

//weft:kernel Both
func both(x, y []int32) {
	for i := range len(x) + 1 {
		x[i/2]++
		y[i]++
	}
}

//weft:kernel Shrinking
func shrinking(x []int32) (sum int32) {
	for _, v := range x {
		x = x[:len(x)/2]
		sum += v + int32(len(x))
	}
	return sum
}

type counted struct {
	n     [1]int32
	cells []int32
}

// Its stores may reach the count.
//
//weft:kernel Overrun
func overrun(c *counted, aliased bool) (trips int) {
	c.n[0] &= 63
	if aliased {
		c.cells = c.n[:]
	}
	for n := &c.n[0]; trips < int(*n); trips++ {
		c.cells[trips/64] = 2
	}
	return trips
}

// Orbit has no count, and for some numbers no end.
//
//weft:kernel Orbit
func orbit(x uint32) (steps int) {
	for ; x != 0; steps++ {
		x *= 3
	}
	return steps
}
