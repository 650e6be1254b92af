package generation

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
)

// samples is the number of pieces into which eden can be cut.
const samples = 64

// Eden is a bump space that notes some places where objects start, so that workers can share a walk of it.
type Eden struct {
	*region.Bump
	starts [samples]atomic.Uint32
}

func newEden(s region.Span) *Eden { return &Eden{Bump: region.NewBump(s)} }

// Claim implements region.Source.
func (e *Eden) Claim(least, most region.Words) region.Span {
	claim := e.Bump.Claim(least, most)
	if !claim.Empty() {
		if start := &e.starts[e.sample(claim.Start)]; start.Load() == 0 {
			start.Store(uint32(claim.Start))
		}
	}
	return claim
}

func (e *Eden) sample(r region.Ref) int { return int(uint64(r-e.Start) * samples / uint64(e.Words())) }

// boundary returns the last known start of an object at or below r.
func (e *Eden) boundary(r region.Ref) region.Ref {
	for i := e.sample(r); i >= 0; i-- {
		if start := region.Ref(e.starts[i].Load()); start != region.Nil && start <= r {
			return start
		}
	}
	return e.Start
}

func (e *Eden) forgetSamples() { e.starts = [samples]atomic.Uint32{} }

// Pieces cuts the used part between objects. The world must be stopped.
func (e *Eden) Pieces() (pieces []region.Span) {
	rest := e.Used()
	for i := range e.starts {
		if start := region.Ref(e.starts[i].Load()); start > rest.Start && start < rest.End {
			pieces = append(pieces, region.Span{Start: rest.Start, End: start})
			rest.Start = start
		}
	}
	return append(pieces, rest)
}
