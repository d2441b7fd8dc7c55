package region

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// memo remembers prices, since inlining and macros repeat the same few loops and statements all over a program. Its key
// is all that a price depends on, so the result is the same whatever was compiled before.
type memo struct {
	module   *ir.Module
	settings []setting
	prices   map[string]outcome
	key      []byte // of the last lookUp; empty if it has none
}

// setting is what a price depends on beside the code.
type setting struct {
	passes     uint8
	target     mach.Target
	library    *veclib.Library
	workingSet int64
	stackAlign int
	options    map[string]string
}

func (s setting) equals(other setting) bool {
	return s.passes == other.passes && s.target == other.target && s.library == other.library &&
		s.workingSet == other.workingSet && s.stackAlign == other.stackAlign && maps.Equal(s.options, other.options)
}

// outcome is what Price returns.
type outcome struct {
	price Price
	ok    bool
}

// Bounds on a memo, at which it starts anew.
const (
	maxRemembered = 4096
	maxSettings   = 64
)

// lookUp returns the outcome for a scratch function, if it is known. Otherwise record may follow.
func (m *memo) lookUp(f *ir.Func, s setting) (_ outcome, known bool) {
	if m.module != f.Module || len(m.prices) == maxRemembered || len(m.settings) == maxSettings {
		*m = memo{module: f.Module, key: m.key}
	}
	number := slices.IndexFunc(m.settings, s.equals)
	if number < 0 {
		number, m.settings = len(m.settings), append(m.settings, s)
	}
	key, hasKey := f.AppendKey(append(m.key[:0], byte(number)))
	if !hasKey {
		m.key = key[:0]
		return outcome{}, false
	}
	m.key = key
	earlier, known := m.prices[string(key)]
	return earlier, known
}

func (m *memo) record(o outcome) {
	if len(m.key) == 0 {
		return
	}
	if m.prices == nil {
		m.prices = map[string]outcome{}
	}
	m.prices[string(m.key)] = o
}
