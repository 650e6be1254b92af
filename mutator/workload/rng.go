package workload

// Rng is SplitMix64. It fills a cache line, so that mutators do not share one.
type Rng struct {
	state uint64
	_     [120]byte
}

// NewRng returns the generator of one mutator.
func NewRng(seed uint64, index int) *Rng { return &Rng{state: seed + uint64(index)<<32} }

// Next returns 64 random bits.
func (r *Rng) Next() int64 {
	r.state += 0x9E3779B97F4A7C15
	z := (r.state ^ r.state>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return int64(z ^ z>>31)
}

// Below returns a number from 0 to n-1, for n below 2^31.
func (r *Rng) Below(n int) int { return int(uint64(r.Next()) >> 32 * uint64(n) >> 32) }
