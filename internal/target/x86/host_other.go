//go:build !amd64

package x86

// HostCPU reports that this machine is of another architecture.
func (Arch) HostCPU() (string, []string, bool) { return "", nil, false }
