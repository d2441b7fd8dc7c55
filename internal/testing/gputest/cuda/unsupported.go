//go:build !linux || !(amd64 || arm64)

package cuda

import (
	"errors"
	"time"

	"github.com/weft/weft/internal/testing/gputest"
)

// Device is a GPU, which here there never is.
type Device struct{}

// Open returns an error.
func Open() (*Device, error) { return nil, errors.ErrUnsupported }

// Run returns an error.
func (*Device) Run(gputest.Launch, string, int) (time.Duration, error) {
	return 0, errors.ErrUnsupported
}
