package gofront

import "github.com/weft/weft/internal/opt/vectorize"

// Reassociate is the one remedy that changes no code, so that it can be tried before it is given.
const Reassociate = "reassociate after the kernel's name"

// Remedy words the vectorizer's advice in Go's terms. It is empty where Go cannot follow it: there is no way to
// say that slices do not overlap, for one.
func Remedy(remedy vectorize.Remedy) string {
	switch remedy {
	case vectorize.AllowReassociation, vectorize.ProvideVectorMath, vectorize.DropErrno:
		return Reassociate
	case vectorize.UseLocalVariable:
		return "keep the value in a local variable"
	}
	return ""
}
