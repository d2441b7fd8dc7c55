package legalize

// Action is one kind of step that legalization takes.
type Action uint8

// The actions.
const (
	Legal       Action = iota // the target selects it as it is
	Custom                    // the target's own Lower rewrote it
	Promote                   // computed in wider integers or floats
	Widen                     // computed in more lanes
	Split                     // computed in halves
	Expand                    // computed by other operations
	Scalarize                 // computed lane by lane
	LibraryCall               // computed by a run-time library
)

var actionNames = [...]string{"legal", "custom", "promote", "widen", "split", "expand", "scalarize", "library call"}

// String returns the action as a verb for a type to follow, or as a noun where there is none.
func (a Action) String() string { return actionNames[a] }
