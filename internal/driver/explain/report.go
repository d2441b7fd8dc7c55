// Package explain says what becomes of each loop of a module, in the terms of the program that it was made from.
//
// It takes the vectorizer's reports, and adds where each loop and obstacle is in the source (place.go), the remedies
// that work when they are tried on a copy (remedy.go), and the emitted code (code.go). The command, its page and
// package weft all show these types, whose JSON is a promise.
package explain

import "github.com/weft/weft/internal/opt/vectorize"

// Function is a defined function and its loops, outer ones first.
type Function struct {
	Function string     `json:"function"`
	CPU      string     `json:"cpu"` // whose model gives the prices
	Loops    []Loop     `json:"loops"`
	Straight []Straight `json:"straight"`
}

// Loop says what became of a loop.
type Loop struct {
	// Header and Line are the label of its first block, and where that is in the IR. A loop in Go has a File instead of
	// a Header.
	Header string `json:"header"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line"`
	Source *Place `json:"source,omitempty"`
	Depth  int    `json:"depth"`

	Vectorized bool `json:"vectorized"`
	// Tiled says that it is vectorized as a whole nest.
	Tiled bool `json:"tiled,omitempty"`
	Shape
	Reason string `json:"reason"`
	// Obstacle is the instruction in the way: as IR, or for Go as "file:line: text". Culprits are that and, where two
	// accesses meet, the other one.
	Obstacle string    `json:"obstacle,omitempty"`
	Culprits []Culprit `json:"culprits,omitempty"`
	// Remedy has been tried on a copy of the function, and the loop was vectorized then.
	Remedy string   `json:"remedy,omitempty"`
	Notes  []string `json:"notes"`

	// Trips is the count that the candidates are priced for, or 0 for a long loop.
	Trips      int         `json:"trips,omitempty"`
	Candidates []Candidate `json:"candidates"`
	Code       *Code       `json:"code,omitempty"`
}

// Shape is how many iterations run at once.
type Shape struct {
	Width      int  `json:"width"`
	Scalable   bool `json:"scalable"`
	Interleave int  `json:"interleave"`
}

// Spelling returns a shape like "8 x 2" or "scalar".
func (s Shape) Spelling() string {
	if s.Width == 1 && !s.Scalable {
		return "scalar"
	}
	return vectorize.Shape(s).String()
}

// Verdict says in a word or two what became of a loop.
func (l Loop) Verdict() string {
	if l.Vectorized {
		return "vectorized " + l.Spelling()
	}
	return "scalar"
}

// Slowest returns the highest price among the candidates.
func (l Loop) Slowest() (cycles float64) {
	for _, c := range l.Candidates {
		cycles = max(cycles, c.CyclesPerElement)
	}
	return cycles
}

// Culprit is an instruction of an obstacle.
type Culprit struct {
	Access      string `json:"access,omitempty"`      // "load" or "store", if it is one of two that meet
	Instruction string `json:"instruction,omitempty"` // as IR
	Source      *Place `json:"source,omitempty"`
}

// Candidate is one priced form of a loop.
type Candidate struct {
	Shape
	Variant          string  `json:"variant,omitempty"`
	CyclesPerElement float64 `json:"cycles_per_element"`
	Bottleneck       string  `json:"bottleneck"`
	Chosen           bool    `json:"chosen"`
}

// Name tells a candidate from the others of its loop.
func (c Candidate) Name() string {
	if c.Variant == "" {
		return c.Spelling()
	}
	return c.Spelling() + " " + c.Variant
}

// Code is the main loop that is emitted for a loop. It has no instructions if the loop is unrolled fully.
type Code struct {
	// Cycles is what one run of it takes, less its inner loops.
	Cycles       float64       `json:"cycles"`
	Bottleneck   string        `json:"bottleneck"`
	Instructions []Instruction `json:"instructions"`
	Units        []Unit        `json:"units"` // the busiest first
}

// Instruction is a machine instruction.
type Instruction struct {
	Label string `json:"label,omitempty"` // of the block that it starts
	Text  string `json:"text"`
	// Cycles is its share of one run of its own loop. Throughput and Latency are what it takes by itself.
	Cycles     float64 `json:"cycles"`
	Throughput float64 `json:"throughput"`
	Latency    float64 `json:"latency"`
	Inner      bool    `json:"inner,omitempty"` // it is in an inner loop
	Source     *Place  `json:"source,omitempty"`
}

// Unit is a kind of execution unit, and the cycles for which each of them is busy in one run.
type Unit struct {
	Name   string  `json:"name"`
	Cycles float64 `json:"cycles"`
}
