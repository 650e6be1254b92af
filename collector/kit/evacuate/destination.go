package evacuate

import (
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// The options that size workers' private buffers.
var (
	YoungPLABSize = option.Int("YoungPLABSize", 4096, 4, 1<<24, "Words in a worker's buffer for survivors")
	OldPLABSize   = option.Int("OldPLABSize", 1024, 4, 1<<24, "Words in a worker's buffer for promoted objects")
)

// Destination is where copies go. Each worker bumps through a private buffer, and
// calls it only when that is too small.
type Destination interface {
	// Refill finds room for size words. It either replaces buffer, or returns room
	// of exactly that size. If it does neither, there is no room.
	Refill(worker int, buffer *region.Span, size region.Words) region.Span
	// Retire takes back what is left of buffer.
	Retire(worker int, buffer *region.Span)
}

// Buffers is the Destination that cuts buffers from a Source.
type Buffers struct {
	Memory  region.Memory
	Source  region.Source
	Size    region.Words
	Offsets remset.Offsets // Nil unless the source is old.
}

// wasteFraction is the part of a buffer that may be thrown away to make room for a large object.
const wasteFraction = 10

// Refill implements Destination.
func (b *Buffers) Refill(worker int, buffer *region.Span, size region.Words) region.Span {
	if !buffer.Empty() && b.Source.Unclaim(*buffer) {
		*buffer = region.Span{}
	}
	if size > b.Size || buffer.Words() > b.Size/wasteFraction {
		return b.Source.Claim(size, size)
	}
	if fresh := b.Source.Claim(size, b.Size); !fresh.Empty() {
		b.Retire(worker, buffer)
		*buffer = fresh
	}
	return region.Span{}
}

// Retire implements Destination.
func (b *Buffers) Retire(_ int, buffer *region.Span) {
	if !buffer.Empty() && !b.Source.Unclaim(*buffer) {
		b.Memory.Fill(*buffer)
		if b.Offsets != nil {
			b.Offsets.Record(*buffer)
		}
	}
	*buffer = region.Span{}
}
