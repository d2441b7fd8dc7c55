package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// panel is a bar for each sample.
type panel struct {
	title  string
	ratios []ratio
}

func byTimes(a, b ratio) int { return cmp.Compare(a.times, b.times) }

// draw sets the panels side by side, each with its best and its worst samples, on one logarithmic scale.
func draw(panels []panel) []byte {
	const rows, worst, rowHeight, top, width, origin, perDoubling = 16, 4, 18, 52, 430, 185, 28
	const ink, gain, loss = "#24292f", "#2f81b7", "#d1603d"
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="%s">`+"\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n", width*len(panels), top+(rows+1)*rowHeight+6, ink)
	text := func(x, y float64, attributes, content string) {
		out = fmt.Appendf(out, `<text x="%.0f" y="%.0f"%s>%s</text>`+"\n", x, y, attributes, content)
	}
	for i, p := range panels {
		left, shown := float64(i*width), slices.SortedFunc(slices.Values(p.ratios), func(a, b ratio) int { return byTimes(b, a) })
		text(left+12, 20, ` font-size="14" font-weight="bold"`, p.title)
		text(left+12, 38, "", fmt.Sprintf("times as fast; the geometric mean of all %d is %.3g", len(shown), geomean(shown)))
		if hidden := len(shown) - rows; hidden > 0 {
			shown = slices.Replace(shown, rows-worst, len(shown)-worst, ratio{name: fmt.Sprintf("(%d between)", hidden)})
		}
		for row, r := range shown {
			y := float64(top + row*rowHeight)
			if text(left+135, y+12, ` text-anchor="end"`, r.name); r.times == 0 {
				continue
			}
			length, colour := perDoubling*math.Log2(r.times), gain
			if length < 0 {
				colour = loss
			}
			out = fmt.Appendf(out, `<rect x="%.1f" y="%.0f" width="%.1f" height="13" fill="%s"/>`+"\n", left+origin+min(0, length), y+2, max(1, math.Abs(length)), colour)
			text(left+origin+max(0, length)+5, y+12, "", fmt.Sprintf("%.3g", r.times))
		}
	}
	return append(out, "</svg>\n"...)
}
