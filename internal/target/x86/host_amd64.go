package x86

func cpuid(leaf, sub uint32) (eax, ebx, ecx, edx uint32)
func xgetbv() uint32

// HostCPU reads CPUID. A feature counts only if the operating system saves its registers.
func (Arch) HostCPU() (string, []string, bool) {
	const (
		osSavesState = 1 << 27
		ymmState     = 0x06
		zmmState     = 0xe6
		amdVendor    = 0x68747541 // "Auth"
	)
	var words [numCPUIDWords]uint32
	lastLeaf, vendor, _, _ := cpuid(0, 0)
	_, _, words[leaf1ECX], _ = cpuid(1, 0)
	_, _, words[extendedECX], _ = cpuid(0x80000001, 0)
	if lastLeaf >= 7 {
		_, words[leaf7EBX], words[leaf7ECX], words[leaf7EDX] = cpuid(7, 0)
		words[leaf7Sub1EAX], _, _, _ = cpuid(7, 1)
	}
	var fs features
	for _, f := range featureTable {
		if words[f.word]>>f.bit&1 != 0 {
			fs |= f.is
		}
	}
	var saved uint32
	if words[leaf1ECX]&osSavesState != 0 {
		saved = xgetbv()
	}
	if saved&ymmState != ymmState {
		fs = extensions.Without(fs, avx)
	}
	if saved&zmmState != zmmState {
		fs = extensions.Without(fs, avx512F)
	}
	return nearestCPU(fs, vendor == amdVendor), extensions.Names(fs), true
}
