package generation

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
)

// samples is the number of pieces into which a young space can be cut.
const samples = 64

// Space is eden or a survivor space. It notes some places where objects start, so that workers can share a walk of it.
type Space struct {
	*region.Bump
	starts [samples]atomic.Uint32
}

func newSpace(s region.Span) *Space { return &Space{Bump: region.NewBump(s)} }

// Claim implements region.Source.
func (s *Space) Claim(least, most region.Words) region.Span {
	claim := s.Bump.Claim(least, most)
	if !claim.Empty() {
		if start := &s.starts[s.sample(claim.Start)]; start.Load() == 0 {
			start.Store(uint32(claim.Start))
		}
	}
	return claim
}

// Unclaim implements region.Source. A claim that comes back whole is no longer a start:
//
//	worker 1: claims A           gives back the end of A, and claims across B's start
//	worker 2:   claims B, gives it back
func (s *Space) Unclaim(rest region.Span) bool {
	s.starts[s.sample(rest.Start)].CompareAndSwap(uint32(rest.Start), 0)
	return s.Bump.Unclaim(rest)
}

func (s *Space) sample(r region.Ref) int { return int(uint64(r-s.Start) * samples / uint64(s.Words())) }

// boundary returns the last known start of an object at or below r.
func (s *Space) boundary(r region.Ref) region.Ref {
	for i := s.sample(r); i >= 0; i-- {
		if start := region.Ref(s.starts[i].Load()); start != region.Nil && start <= r {
			return start
		}
	}
	return s.Start
}

// refill says that the space now holds other objects, up to top.
func (s *Space) refill(top region.Ref) {
	s.SetTop(top)
	s.starts = [samples]atomic.Uint32{}
}

// Pieces cuts the used part between objects. The world must be stopped.
func (s *Space) Pieces() (pieces []region.Span) {
	rest := s.Used()
	for i := range s.starts {
		if start := region.Ref(s.starts[i].Load()); start > rest.Start && start < rest.End {
			pieces = append(pieces, region.Span{Start: rest.Start, End: start})
			rest.Start = start
		}
	}
	return append(pieces, rest)
}
