package kernels

// Only loops run in assembly, so these put the functions of values.go into one.

//weft:kernel Integers
func integersTwice(a int8, b uint8, c celsius, d uint32, e int64) (r0 int8, r1 uint8, r2 celsius, r3 uint32, r4 int64) {
	for range 2 {
		r0, r1, r2, r3, r4 = integers(a, b, c, d, e)
	}
	return
}

//weft:kernel Shifts
func shiftsTwice(x int32, y uint16, n int8, far uint64) (r0 int32, r1 int32, r2 uint16, r3 uintptr) {
	for range 2 {
		r0, r1, r2, r3 = shifts(x, y, n, far)
	}
	return
}

//weft:kernel Conversions
func conversionsTwice(x float64, y float32, n int64, u uint64) (r0 int32, r1 uint8, r2 uint64, r3 float32, r4 float32, r5 float64) {
	for range 2 {
		r0, r1, r2, r3, r4, r5 = conversions(x, y, n, u)
	}
	return
}

//weft:kernel Floats
func floatsTwice(x, y float64, sign int8) (r0 [9]float64, r1 [5]bool) {
	for range 2 {
		r0, r1 = floats(x, y, sign)
	}
	return
}

//weft:kernel Bits
func bitsOfTwice(a uint8, b uint16, c uint32, d uint64, k int8) (r0 [5]int, r1 [7]uint64) {
	for range 2 {
		r0, r1 = bitsOf(a, b, c, d, k)
	}
	return
}

//weft:kernel Slices
func slicesTwice(x []int16, text string, p *[6]byte, form uint8, i, j, k int8) (y []int16, rest string, n int) {
	for range 2 {
		y, rest, n = slicesOf(x, text, p, form, i, j, k)
	}
	return
}

//weft:kernel Text
func textTwice(a, b string) (hash uint32, order [4]bool) {
	for range 2 {
		hash, order = text(a, b)
	}
	return
}
