package builder

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// lines has the Go stacks that built parts of a module. An ir.Pos is an index into them, plus one.
//
// Taking a stack costs about as much as building several instructions, and naming its lines far more. So only
// functions, loops, calls and stores take one, and it is named only for a mistake or an explanation.
type lines [][stackDepth]uintptr

// stackDepth is more than the calls from an exported function to lines.here.
const stackDepth = 8

// here returns the position of the line that is calling this package.
func (l *lines) here() ir.Pos {
	const known = 3 // the frames of Callers, of here, and of its caller
	*l = append(*l, [stackDepth]uintptr{})
	runtime.Callers(known, (*l)[len(*l)-1][:])
	return ir.Pos(len(*l))
}

// at returns the line of a position, which is 0 if there is none.
func (l lines) at(pos ir.Pos) (file string, line int) {
	if pos == 0 || int(pos) > len(l) {
		return "", 0
	}
	return usersLine(l[pos-1][:])
}

// usersLine returns the innermost line of a stack that is outside this package. It goes by files, since a closure
// takes the name of the function that it was inlined into.
func usersLine(stack []uintptr) (file string, line int) {
	_, own, _, _ := runtime.Caller(0)
	frames := runtime.CallersFrames(stack)
	for {
		frame, more := frames.Next()
		isOwn := path.Dir(frame.File) == path.Dir(own) && !strings.HasSuffix(frame.File, "_test.go")
		if !isOwn || !more {
			return frame.File, frame.Line
		}
	}
}

// mark gives what is built next the position of the line that is calling this package.
func (f *Func) mark() {
	if !f.isInRoutine {
		f.b.Pos = f.module.lines.here()
	}
}

// fail keeps the first mistake, with the line that is calling this package.
func (m *Module) fail(format string, args ...any) {
	if m.err == nil {
		var stack [64]uintptr
		file, line := usersLine(stack[:runtime.Callers(1, stack[:])])
		m.err = mistake(file, line, fmt.Sprintf(format, args...))
	}
}

// failAt is fail for the mistake of an earlier line.
func (m *Module) failAt(pos ir.Pos, format string, args ...any) {
	if m.err == nil {
		file, line := m.lines.at(pos)
		m.err = mistake(file, line, fmt.Sprintf(format, args...))
	}
}

func mistake(file string, line int, message string) error {
	return fmt.Errorf("%s:%d: %s", file, line, message)
}

// require makes it a mistake that a condition does not hold, and returns that condition.
func (f *Func) require(holds bool, format string, args ...any) bool {
	if !holds {
		f.module.fail("in %s, %s", f.b.Name(), fmt.Sprintf(format, args...))
	}
	return holds
}
