package load

import (
	"slices"

	"github.com/weft/weft/internal/object"
)

// Needs is what a function and its callees ask of the stack that they run on.
type Needs struct {
	// Stack is the most bytes that their frames take together. If IsUnbounded, it is those of the largest frame.
	Stack int64
	// IsUnbounded says that they may recur, call through a pointer or allocate on the stack.
	IsUnbounded bool
	// LeavesImage says that they refer to a symbol from elsewhere.
	LeavesImage bool
}

// Needs returns those of a function. References to the harmless symbols do not count.
func (im *Image) Needs(name string, harmless ...string) Needs {
	w := walker{harmless: harmless, depths: map[*object.Atom]int64{}}
	w.Stack = w.depth(im.symbols[name].Atom)
	if w.mayReachAny {
		for _, s := range im.sections {
			for _, a := range s.Atoms {
				w.largest = max(w.largest, a.Stack)
			}
		}
	}
	if w.IsUnbounded {
		w.Stack = w.largest
	}
	return w.Needs
}

// walker follows references from code to code.
type walker struct {
	Needs
	harmless    []string
	depths      map[*object.Atom]int64
	largest     int64 // of the frames so far
	mayReachAny bool
}

// onTheWay is the depth of a function whose callees are being walked.
const onTheWay = -1

func (w *walker) depth(a *object.Atom) int64 {
	switch known, isSeen := w.depths[a]; {
	case known == onTheWay:
		w.IsUnbounded = true
		return 0
	case isSeen:
		return known
	}
	w.depths[a], w.largest = onTheWay, max(w.largest, a.Stack)
	if a.IsUnbounded {
		w.IsUnbounded, w.mayReachAny = true, true
	}
	deepest := int64(0)
	for _, r := range a.Refs {
		switch {
		case r.Target == nil || r.Target.Binding == object.Common:
		case r.Target.Atom == nil:
			w.LeavesImage = w.LeavesImage || !slices.Contains(w.harmless, r.Target.Name)
		case isCode(&r.Target.Atom.Section):
			deepest = max(deepest, w.depth(r.Target.Atom))
		}
	}
	w.depths[a] = a.Stack + deepest
	return w.depths[a]
}
