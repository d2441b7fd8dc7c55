package emit

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// labelKind is what a label's name says that it marks.
type labelKind string

// The kinds of label. Each is followed by the numbers of its function and of the thing itself.
const (
	blockLabel     labelKind = "BB"
	constantLabel  labelKind = "CPI"
	tableLabel     labelKind = "JTI"
	takenLabel     labelKind = "BA"
	siteLabel      labelKind = "CS"
	exceptionLabel labelKind = "EH"
)

func (m *Module) appendLabel(out []byte, kind labelKind, function ir.GlobalID, n int) []byte {
	out = strconv.AppendUint(append(append(out, m.labelPrefix...), kind...), uint64(function), 10)
	return strconv.AppendInt(append(out, '_'), int64(n), 10)
}

// isLabelLike reports whether a private global's name might be taken for a label, or for a symbol with a suffix.
func isLabelLike(name string) bool {
	rest := strings.TrimLeft(name, "ABCEHIJPST")
	return len(rest) < len(name) && strings.Trim(rest, "0123456789_") == "" || strings.Contains(name, "$") || name == ""
}
