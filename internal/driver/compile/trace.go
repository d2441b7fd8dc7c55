package compile

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/ir/verify"
)

// Trace watches the passes. A nil Trace costs nothing.
type Trace struct {
	// PrintAfter names a pass after which each function is listed on Log.
	PrintAfter string
	Log        io.Writer
	// Verify checks the IR after each pass.
	Verify bool
	// After, if it is not nil, sees each function after each pass on IR. Several workers may call it at once.
	After func(pass string, f *ir.Func)

	mu    sync.Mutex
	times map[string]time.Duration
}

// PassNames returns the names of the passes, in order.
func PassNames() []string {
	var names []string
	for _, pass := range pipeline {
		if !slices.Contains(names, pass.name) {
			names = append(names, pass.name)
		}
	}
	return append(names, codegenPass, emitPass)
}

func (t *Trace) start() (now time.Time) {
	if t != nil {
		now = time.Now()
	}
	return now
}

func (t *Trace) finish(pass string, start time.Time, f *ir.Func, verifiable bool) {
	if t == nil {
		return
	}
	t.Add(pass, time.Since(start))
	if pass == t.PrintAfter {
		t.mu.Lock()
		_, _ = fmt.Fprintf(t.Log, "; after %s\n%s\n", pass, text.Dump(f))
		t.mu.Unlock()
	}
	if t.Verify && verifiable {
		if refusal := ir.Catch(func() { verify.Func(f) }); refusal != nil {
			panic(fmt.Sprintf("after %s: %s\n%s", pass, refusal.Message, text.Dump(f)))
		}
	}
	if t.After != nil && verifiable {
		t.After(pass, f)
	}
}

// Add counts time toward a pass.
func (t *Trace) Add(pass string, d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.times == nil {
		t.times = map[string]time.Duration{}
	}
	t.times[pass] += d
}

// Time returns the time that a pass took, summed over the workers.
func (t *Trace) Time(pass string) time.Duration { return t.times[pass] }
