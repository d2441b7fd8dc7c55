// Package kernels has nests in the spellings that Go programs use. Each takes an m x l and an l x n matrix.
package kernels

//weft:kernel Naive
func naive(c, a, b []int32, m, n, l int) {
	for i := range m {
		for j := range n {
			var sum int32
			for k := range l {
				sum += a[i*l+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}

//weft:kernel Resliced
func resliced(c, a, b []int32, m, n, l int) {
	for i := 0; i < m; i++ {
		row := c[i*n : (i+1)*n]
		for j := range row {
			row[j] = 1
		}
		for k, x := range a[i*l : (i+1)*l] {
			for j, y := range b[k*n : (k+1)*n] {
				row[j] += x * y
			}
		}
	}
}

// blended keeps its sums in scratch memory between blocks, and leaves its counters for later.
//
//weft:kernel Blended
func blended(c, a, b []int32, m, n, l int) {
	i, at := 0, 0
	for ; i < m; i++ {
		for j := range n {
			best := int32(0)
			for k := range l {
				best = max(best, a[i*l+k]) - b[j*l+k]
			}
			c[i*n+j] = 3*c[i*n+j] + best
		}
		at += 2
	}
	c[0] += int32(i + at)
}

//weft:kernel Triangle
func triangle(c, a, b []int32, m, n, l int) {
	for i := range min(m, n) {
		for j := 0; j <= i; j++ {
			for k := range l {
				c[i*n+j] += a[i*l+k] * b[k*n+j]
			}
		}
	}
}

type matrix struct {
	rows, columns int
	data          []int32
}

func (x *matrix) at(i, j int) int32 { return x.data[i*x.columns+j] }

func (x *matrix) setProduct(a, b *matrix) {
	for i := 0; i < a.rows; i++ {
		for j := 0; j < b.columns; j++ {
			var sum int32
			for k := 0; k < a.columns; k++ {
				sum += a.at(i, k) * b.at(k, j)
			}
			x.data[i*x.columns+j] = sum
		}
	}
}

//weft:kernel InStructs
func inStructs(c, a, b []int32, m, n, l int) {
	(&matrix{m, n, c}).setProduct(&matrix{m, l, a}, &matrix{l, n, b})
}

// rowsOf cuts as many rows as there are, of which the last may be short.
func rowsOf(x []int32, rows, columns int) (all [][]int32) {
	for len(all) < rows {
		width := min(columns, len(x))
		all, x = append(all, x[:width]), x[width:]
	}
	return all
}

//weft:kernel ByRows
func byRows(flatC, flatA, flatB []int32, m, n, l int) {
	c, a, b := rowsOf(flatC, m, n), rowsOf(flatA, m, l), rowsOf(flatB, l, n)
	for i := range m {
		for j := range n {
			for k := range l {
				c[i][j] += a[i][k] * b[k][j]
			}
		}
	}
}

//weft:kernel Transpose
func transpose(c, a, b []int32, m, n, l int) {
	for i := range m {
		for k := range min(l, n) {
			c[k*m+i] = a[i*l+k]
		}
	}
}
