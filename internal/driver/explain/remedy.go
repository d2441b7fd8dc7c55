package explain

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/vectorize"
)

// The vectorizer only guesses what would remove an obstacle. So each guess is applied to a copy of the function, and is
// passed on only if the loop is vectorized then. If the copy meets another obstacle, the remedy for that is added:
//
//	y[i] = logf(x[i])     it may set errno     =>  -fno-math-errno
//	                      no vector form       =>  -fno-math-errno and -vector-library=LIBMVEC
//
// A change is made to the whole function, so one trial serves all of its loops.

// mostChanges bounds the changes in one remedy.
const mostChanges = 3

// trial is the function after some changes.
type trial struct {
	changes []change
	loops   []vectorize.LoopReport
	next    map[string]*trial // by the name of one more change
}

func (t *trial) hasMade(name string) bool {
	return slices.ContainsFunc(t.changes, func(c change) bool { return c.name == name })
}

// after returns the trial with one more change.
func (e *explainer) after(t *trial, c change) *trial {
	if known := t.next[c.name]; known != nil {
		return known
	}
	next := &trial{changes: append(slices.Clone(t.changes), c)}
	var edits []func(*ir.Func)
	var library *veclib.Library
	for _, made := range next.changes {
		if made.library != nil {
			library = made.library
		} else {
			edits = append(edits, made.edit)
		}
	}
	next.loops = e.Try(edits, library)
	if t.next == nil {
		t.next = map[string]*trial{}
	}
	t.next[c.name] = next
	return next
}

// identity finds a loop again in a trial. Loops that were inlined from one function may share their position.
type identity struct {
	pos     ir.Pos
	earlier int // loops with that position
}

func identify(loops []vectorize.LoopReport, i int) identity {
	id := identity{pos: loops[i].Pos}
	for _, r := range loops[:i] {
		if r.Pos == id.pos {
			id.earlier++
		}
	}
	return id
}

// find returns the report on a loop, which is empty if the loop is gone.
func (t *trial) find(id identity) *vectorize.LoopReport {
	for i := range t.loops {
		if t.loops[i].Pos != id.pos {
			continue
		}
		if id.earlier == 0 {
			return &t.loops[i]
		}
		id.earlier--
	}
	return new(vectorize.LoopReport)
}

// remedyFor words the ways to have a loop vectorized. It is empty if none is found.
func (e *explainer) remedyFor(original *trial, id identity) string {
	ways := e.waysFrom(original, id)
	// A trial runs the passes once more, which must not be what helps.
	if len(ways) == 0 || e.after(original, change{edit: func(*ir.Func) {}}).find(id).Vectorized {
		return ""
	}
	var words []string
	for i, way := range ways {
		lacks := func(words string) bool { return !slices.Contains(way, words) }
		isShorter := func(other []string) bool { return len(other) < len(way) && !slices.ContainsFunc(other, lacks) }
		isSame := func(other []string) bool { return slices.Equal(other, way) }
		if !slices.ContainsFunc(ways, isShorter) && !slices.ContainsFunc(ways[:i], isSame) {
			words = append(words, strings.Join(way, " and "))
		}
	}
	return strings.Join(words, "; or ")
}

// waysFrom returns the words of each series of further changes after which a loop is vectorized.
func (e *explainer) waysFrom(t *trial, id identity) (ways [][]string) {
	if len(t.changes) == mostChanges {
		return nil
	}
	for _, choices := range e.changesFor(t, t.find(id)) {
		ways = append(ways, e.firstWay(t, id, choices)...)
	}
	return ways
}

// firstWay returns the ways that start with the first of some changes that is enough, or else that leads anywhere.
func (e *explainer) firstWay(t *trial, id identity, choices []change) [][]string {
	choices = slices.DeleteFunc(choices, func(c change) bool { return t.hasMade(c.name) })
	for _, c := range choices {
		if e.after(t, c).find(id).Vectorized {
			return [][]string{{c.words}}
		}
	}
	for _, c := range choices {
		next := e.after(t, c)
		changesNothing := next.find(id).Remedy == t.find(id).Remedy
		if changesNothing || c.standsAlone {
			continue
		}
		ways := e.waysFrom(next, id)
		for i := range ways {
			ways[i] = slices.Insert(ways[i], 0, c.words)
		}
		if ways != nil {
			return ways
		}
	}
	return nil
}
