//go:build linux && (amd64 || arm64)

// Package cuda runs PTX on an NVIDIA GPU, through the driver alone.
package cuda

import (
	"fmt"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/weft/weft/internal/testing/gputest"
)

// Device is the first GPU.
type Device struct {
	library, context uintptr
}

// Open returns the GPU, or an error if there is none.
var Open = sync.OnceValues(func() (*Device, error) {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, err
	}
	d, number := &Device{library: library}, new(int32)
	return d, gputest.Catch(func() {
		d.call("cuInit", 0)
		d.call("cuDeviceGet", uintptr(unsafe.Pointer(number)), 0)
		d.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&d.context)), uintptr(*number))
	}, func() string { return "opening the GPU" })
})

//go:uintptrescapes
func (d *Device) call(name string, args ...uintptr) {
	function, err := purego.Dlsym(d.library, name)
	if err != nil {
		gputest.Fail("%v", err)
	}
	if status, _, _ := purego.SyscallN(function, args...); int32(status) != 0 {
		gputest.Fail("%s gives the error %d", name, int32(status))
	}
}

// Run runs a kernel of a module once, for its buffers, and then some more times. It returns what each of those took.
func (d *Device) Run(launch gputest.Launch, module string, repeats int) (each time.Duration, err error) {
	runtime.LockOSThread() // the driver keeps its context by thread
	defer runtime.UnlockOSThread()
	err = gputest.Catch(func() { each = d.run(launch, module, repeats) }, func() string { return fmt.Sprint("the kernel ", launch.Kernel) })
	return each, err
}

func (d *Device) run(launch gputest.Launch, text string, repeats int) time.Duration {
	var module, kernel uintptr
	d.call("cuCtxSetCurrent", d.context)
	d.call("cuModuleLoadData", uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(unsafe.StringData(text+"\x00"))))
	defer d.call("cuModuleUnload", module)
	d.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&kernel)), module, uintptr(unsafe.Pointer(unsafe.StringData(launch.Kernel+"\x00"))))
	buffers, args := make([]uintptr, len(launch.Args)), make([]unsafe.Pointer, len(launch.Args)+1)
	for i, arg := range launch.Args {
		if args[i] = unsafe.Pointer(&arg.Bytes[0]); arg.IsBuffer {
			d.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&buffers[i])), uintptr(len(arg.Bytes)))
			defer d.call("cuMemFree_v2", buffers[i])
			d.call("cuMemcpyHtoD_v2", buffers[i], uintptr(args[i]), uintptr(len(arg.Bytes)))
			args[i] = unsafe.Pointer(&buffers[i])
		}
	}
	grid, block := launch.Grid.Full(), launch.Block.Full()
	run := func(times int) {
		for range times {
			d.call("cuLaunchKernel", kernel, uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]), uintptr(block[0]), uintptr(block[1]), uintptr(block[2]),
				0, 0, uintptr(unsafe.Pointer(&args[0])), 0)
		}
		d.call("cuCtxSynchronize")
	}
	run(1)
	for i, arg := range launch.Args {
		if arg.IsBuffer {
			d.call("cuMemcpyDtoH_v2", uintptr(unsafe.Pointer(&arg.Bytes[0])), buffers[i], uintptr(len(arg.Bytes)))
		}
	}
	start := time.Now()
	run(repeats)
	return time.Since(start) / time.Duration(max(repeats, 1))
}
