package compile

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/weft/weft/internal/codegen"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/ir/verify"
	"github.com/weft/weft/internal/mach"
)

// Trace watches the passes. A nil Trace costs nothing.
type Trace struct {
	// PrintAfter is one of ListedNames. Each function is listed on Log after that step.
	PrintAfter string
	Log        io.Writer
	// Verify checks the IR after each pass, and the analyses that the passes keep.
	Verify bool
	// After, if it is not nil, sees each function after each pass on IR. Several workers may call it at once.
	After func(pass string, f *ir.Func)

	mu    sync.Mutex
	times map[string]time.Duration
}

// The names under which a Trace sees the back end.
const (
	legalizeStage = "legalize"
	selectStage   = "select"
	regallocStage = "regalloc"
	codegenPass   = "codegen" // all of the above, and what follows until the code is final
	emitPass      = "emit"
)

// PassNames returns the names of the passes on IR, in order.
func PassNames() []string {
	var names []string
	for _, pass := range pipeline {
		names = append(names, pass.Name)
	}
	return names
}

// TimedNames returns the names of the steps that a Trace times, in order.
func TimedNames() []string { return append(PassNames(), codegenPass, emitPass) }

// ListedNames returns the names of the steps after which a Trace can list a function, in order.
func ListedNames() []string {
	return append(PassNames(), legalizeStage, selectStage, regallocStage, codegenPass, emitPass)
}

func (t *Trace) start() (now time.Time) {
	if t != nil {
		now = time.Now()
	}
	return now
}

// count adds the time since start to a pass.
func (t *Trace) count(pass string, start time.Time) {
	if t != nil {
		t.Add(pass, time.Since(start))
	}
}

// list writes a listing to the log, if the step is the one to print after.
func (t *Trace) list(step string, listing func() string) {
	if step != t.PrintAfter {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = fmt.Fprintf(t.Log, "; after %s\n%s\n", step, listing())
}

// finishPass times, lists and checks the result of a pass on IR.
func (t *Trace) finishPass(pass string, start time.Time, f *ir.Func) {
	if t == nil {
		return
	}
	t.count(pass, start)
	t.list(pass, func() string { return text.Dump(f) })
	if t.Verify {
		refusal := ir.Catch(func() { verify.Func(f) })
		if refusal != nil {
			panic(fmt.Sprintf("after %s: %s\n%s", pass, refusal.Message, text.Dump(f)))
		}
	}
	if t.After != nil {
		t.After(pass, f)
	}
}

// stageWatcher returns the function that lists the stages of the back end, or nil if none is to be listed.
func (t *Trace) stageWatcher() func(codegen.Stage, *mach.Func) {
	if t == nil || t.PrintAfter == "" {
		return nil
	}
	return func(stage codegen.Stage, code *mach.Func) {
		switch stage {
		case codegen.Selected:
			t.list(legalizeStage, func() string { return text.Dump(code.IR) })
			t.list(selectStage, code.Dump)
		case codegen.Allocated:
			t.list(regallocStage, code.Dump)
		case codegen.Finished:
			t.list(codegenPass, code.Dump)
		}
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
