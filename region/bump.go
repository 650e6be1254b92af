package region

import "sync/atomic"

// Source hands out free memory to threads, for objects or for private buffers.
type Source interface {
	// Claim takes from least to most words. It returns an empty span if it cannot.
	Claim(least, most Words) Span
	// Unclaim offers back the unused end of a claim. If it is refused, the caller fills it.
	Unclaim(Span) bool
}

// Bump is a space that is filled from its start, by compare-and-swap on a shared pointer.
type Bump struct {
	Span
	top atomic.Uint32
}

// NewBump returns an empty space.
func NewBump(s Span) *Bump {
	b := new(Bump)
	b.Reset(s)
	return b
}

// Reset empties the space and moves it to s.
func (b *Bump) Reset(s Span) {
	b.Span = s
	b.SetTop(s.Start)
}

// Top returns the end of the used part.
func (b *Bump) Top() Ref { return Ref(b.top.Load()) }

// SetTop moves the end of the used part.
func (b *Bump) SetTop(top Ref) { b.top.Store(uint32(top)) }

// Used returns the used part.
func (b *Bump) Used() Span { return Span{b.Start, b.Top()} }

// Free returns the rest.
func (b *Bump) Free() Span { return Span{b.Top(), b.End} }

// Claim implements Source.
func (b *Bump) Claim(least, most Words) Span {
	for {
		claim, _ := b.Free().Cut(most)
		if claim.Words() < least {
			return Span{}
		}
		if b.top.CompareAndSwap(uint32(claim.Start), uint32(claim.End)) {
			return claim
		}
	}
}

// Unclaim implements Source. Only the latest claim can shrink.
func (b *Bump) Unclaim(s Span) bool {
	return b.Contains(s.Start) && b.top.CompareAndSwap(uint32(s.End), uint32(s.Start))
}
