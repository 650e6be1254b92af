package mutator

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// The options of thread-local allocation buffers.
var (
	useTLAB          = option.Bool("UseTLAB", true, "Allocate in thread-local buffers; if not, each object takes a CAS")
	resizeTLAB       = option.Bool("ResizeTLAB", true, "Size each mutator's buffers by its share of allocation")
	tlabSize         = option.Size("TLABSize", 0, 32, region.GiB, "The first size of a buffer").Derived("the allocation space / 50 a mutator")
	minTLABSize      = option.Size("MinTLABSize", 2*region.KiB, 32, region.GiB, "The least size of a buffer")
	tlabWasteTarget  = option.Int("TLABWasteTargetPercent", 1, 1, 100, "The share of eden that half-used buffers may waste")
	tlabRefillWaste  = option.Int("TLABRefillWasteFraction", 64, 1, 1<<20, "A buffer is given up when under 1/this of it is left")
	tlabWasteStep    = option.Int("TLABWasteIncrement", 4, 0, 1<<20, "Words added to that limit by each allocation that passes a buffer by")
	tlabSampleWeight = option.Percent("TLABAllocationWeight", 35, "The weight of the latest sample of a mutator's share")
)

// BufferOptions returns the options of a collector that calls UseBuffers.
func BufferOptions() option.List {
	return option.List{
		useTLAB.Info, resizeTLAB.Info, tlabSize.Info, minTLABSize.Info,
		tlabWasteTarget.Info, tlabRefillWaste.Info, tlabWasteStep.Info, tlabSampleWeight.Info,
	}
}

// bufferPolicy is HotSpot's sizing of buffers. The zero policy has no buffers.
type bufferPolicy struct {
	first, least, most region.Words
	refills            int // That a mutator should need between collections.
	wasteFraction      region.Words
	wasteStep          region.Words
	weight             float64 // Zero if sizes are fixed.
}

// buffer is a mutator's private piece of the heap. It is cleared a chunk at a
// time, just ahead of use, so that new objects are still in the cache.
type buffer struct {
	region.Span
	source     region.Source
	zeroed     Ref
	counted    Ref // Objects below this are in allocated.
	size       region.Words
	wasteLimit region.Words
	share      float64      // Of all allocation, averaged.
	allocated  atomic.Int64 // In words.
	sampled    int64        // allocated at the last resizing.
}

// UseBuffers gives mutators buffers of at most most words, sized for an allocation
// space of the given capacity. A collector calls it while it is being made.
func (w *World) UseBuffers(capacity, most region.Words) {
	s := w.Options
	if !useTLAB.In(s) {
		return
	}
	p := bufferPolicy{
		least: min(minTLABSize.In(s).Words(), most), most: most,
		refills:       max(2, 100/(2*tlabWasteTarget.In(s))),
		wasteFraction: region.Words(tlabRefillWaste.In(s)),
		wasteStep:     region.Words(tlabWasteStep.In(s)),
	}
	if resizeTLAB.In(s) {
		p.weight = float64(tlabSampleWeight.In(s)) / 100
	}
	p.first = p.clamp(tlabSize.Or(s, p.clamp(capacity/region.Words(p.refills*w.Mutators)).Bytes()).Words())
	w.buffers = p
}

func (p bufferPolicy) clamp(size region.Words) region.Words { return min(max(size, p.least), p.most) }

// ResizeBuffers adapts each mutator's buffers to its share of the allocation since
// the last call, and to the capacity that it will have. The world must be stopped.
func (w *World) ResizeBuffers(capacity region.Words) {
	var total int64
	for _, m := range w.All() {
		total += m.buffer.allocated.Load() - m.buffer.sampled
	}
	p := w.buffers
	if p.weight == 0 || total == 0 {
		return
	}
	for _, m := range w.All() {
		b := &m.buffer
		share := float64(b.allocated.Load()-b.sampled) / float64(total)
		b.sampled = b.allocated.Load()
		b.share = float64((1-p.weight)*b.share) + float64(p.weight*share)
		b.size = p.clamp(region.Words(b.share * float64(capacity) / float64(p.refills)))
	}
}

// AllocateFrom serves req from source, through a new buffer or directly. It
// returns Nil if source has no room. It is for a collector's Allocate.
func (m *Mutator) AllocateFrom(source region.Source, req Request) Ref {
	p, b := &m.world.buffers, &m.buffer
	if region.Words(b.End-m.top) > b.wasteLimit || req.Words >= p.most {
		b.wasteLimit += p.wasteStep
		if direct := source.Claim(req.Words, req.Words); !direct.Empty() {
			return req.Format(m.mem, direct.Start)
		}
		return Nil
	}
	r := m.Refill(source, req, min(req.Words+b.size, p.most))
	if r != Nil {
		b.wasteLimit = b.size / p.wasteFraction
	}
	return r
}

// Refill gives up m's buffer, claims a new one of at most most words, and serves req
// from it. It returns Nil if source has no room. It is for a collector that sizes buffers itself.
func (m *Mutator) Refill(source region.Source, req Request, most region.Words) Ref {
	m.retireBuffer()
	b, claim := &m.buffer, source.Claim(req.Words, most)
	if claim.Empty() {
		return Nil
	}
	b.Span, b.source = claim, source
	m.top, b.counted = claim.Start, claim.Start
	return m.carve(req)
}

// carve takes a blank object from the buffer, which need not be zeroed that far.
func (m *Mutator) carve(req Request) Ref {
	r := m.top
	m.top = r.Plus(req.Words)
	m.buffer.zeroed = max(m.buffer.zeroed, m.top)
	return req.Format(m.mem, r)
}

func (m *Mutator) account() {
	m.buffer.allocated.Add(int64(m.top - m.buffer.counted))
	m.buffer.counted = m.top
}

// retireBuffer gives up m's buffer and leaves it walkable. Every pause begins with that.
func (m *Mutator) retireBuffer() {
	b := &m.buffer
	m.account()
	if rest := (region.Span{Start: m.top, End: b.End}); !rest.Empty() && !b.source.Unclaim(rest) {
		m.mem.Fill(rest)
	}
	m.top, b.Span, b.zeroed, b.counted = Nil, region.Span{}, Nil, Nil
	atomic.StoreUint32(&m.limit, 0)
}

// Allocated returns the bytes of all objects allocated so far. While mutators run,
// it may lag by a few KiB for each.
func (w *World) Allocated() region.Bytes {
	var words int64
	for _, m := range w.All() {
		words += m.buffer.allocated.Load()
	}
	return region.Bytes(8 * words)
}
