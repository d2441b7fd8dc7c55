package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// interrupted is the error of a command that a signal stopped.
type interrupted struct{ signal syscall.Signal }

func (i interrupted) Error() string { return i.signal.String() }

// untilInterrupted returns a context that a signal ends, with interrupted as the cause, in place of the process.
func untilInterrupted(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(interrupts, s)
		}
	}
	go func() {
		select {
		case s := <-interrupts:
			cancel(interrupted{s.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(interrupts)
		cancel(nil)
	}
}

// reported is the failure of another program, which has printed its own message.
type reported struct{ status int }

func (r reported) Error() string { return fmt.Sprintf("exit status %d", r.status) }

// exitStatus returns 1, another program's status, or after an interrupt what a shell would show for it.
func exitStatus(err error) int {
	if i, ok := errors.AsType[interrupted](err); ok {
		return 128 + int(i.signal)
	}
	if r, ok := errors.AsType[reported](err); ok {
		return r.status
	}
	return 1
}
