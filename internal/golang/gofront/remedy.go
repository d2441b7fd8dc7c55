package gofront

import "github.com/weft/weft/internal/opt/vectorize"

const reassociateRemedy = "reassociate after the kernel's name"

// Remedy words the vectorizer's advice in Go's terms. It is empty where Go cannot follow it: there is no way to
// say that slices do not overlap, for one.
func Remedy(remedy vectorize.Remedy) string {
	switch remedy {
	case vectorize.AllowReassociation, vectorize.ProvideVectorMath, vectorize.DropErrno:
		return reassociateRemedy
	case vectorize.UseLocalVariable:
		return "keep the value in a local variable"
	}
	return ""
}
