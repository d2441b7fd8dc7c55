package mach

// Model is a CPU, as far as it is not a property of single instructions.
type Model struct {
	Name       string
	IssueWidth int
}

// Timing is what one instruction takes.
type Timing struct {
	Latency  int
	MicroOps int
}
