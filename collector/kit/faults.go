package kit

import "github.com/gcrig/gcrig/mutator"

// The faults that several collectors' barriers share.
var (
	NoCardMark    = &mutator.Fault{Name: "no-card-mark", Effect: "the write barrier marks no card"}
	NoSATBBarrier = &mutator.Fault{Name: "no-satb-barrier", Effect: "an overwritten reference is not logged while marking runs"}
)
