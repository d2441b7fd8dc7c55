package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

func TestFailedWriteExitsWith1(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("this system has no /dev/full")
	}
	defer func() { _ = full.Close() }()
	const in = "../../examples/similarity.ll"
	for _, args := range [][]string{
		{}, {"help"}, {"build", "-help"}, {"targets"}, {"build", in, "-o", "-"}, {"llc", in, "-o", "/dev/full"},
		{"opt", "-S", in}, {"cost", in}, {"cost", "-json", in}, {"explain", in}, {"explain", "-json", in},
	} {
		weft := exec.Command("weft", args...)
		weft.Stdout = full
		if err := weft.Run(); weft.ProcessState.ExitCode() != 1 {
			t.Errorf("weft %v: got %v, want exit status 1", args, err)
		}
	}
}

func TestInterruptLeavesNoFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot interrupt itself")
	}
	dir, ended := t.TempDir(), make(chan struct{})
	defer close(ended)
	err := writeOutput(filepath.Join(dir, "a.o"), func(io.Writer) error {
		self, _ := os.FindProcess(os.Getpid())
		if err := self.Signal(syscall.SIGTERM); err != nil {
			return err
		}
		<-ended
		return nil
	})
	if left, _ := os.ReadDir(dir); !errors.As(err, new(interrupted)) || len(left) > 0 {
		t.Errorf("got the error %v and the files %v, want an interrupt and none", err, left)
	}
}
