//go:build !linux

package load

import "errors"

// codeFile does not exist here, so each image has pages of its own.
type codeFile struct{}

func mapCodeFile([]byte) (*codeFile, error) { return nil, nil }
func (*codeFile) write(int, []byte) error   { return errors.ErrUnsupported }
func (*codeFile) discard(int, int) error    { return errors.ErrUnsupported }
