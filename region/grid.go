package region

import "math/bits"

// Grid cuts the arena into equal regions, numbered from 0.
type Grid struct{ shift uint8 }

// WholeArena is the grid with one region.
var WholeArena = Grid{32}

// NewGrid returns the grid whose regions have the given size, a power of two.
func NewGrid(size Words) Grid { return Grid{uint8(bits.TrailingZeros32(uint32(size)))} }

// Words returns the size of a region.
func (g Grid) Words() Words { return 1 << g.shift }

// Index returns the region of r. For Nil it lies past the end of any table, so
// one comparison serves as both the nil check and the bounds check.
func (g Grid) Index(r Ref) uint { return (uint(r) - uint(Origin)) >> (g.shift & 63) }

// Region returns the words of region i.
func (g Grid) Region(i int) Span { return Origin.Plus(Words(i) << g.shift).Extent(g.Words()) }

// Count returns the number of regions that n words fill or begin.
func (g Grid) Count(n Words) int { return int((uint64(n) + 1<<g.shift - 1) >> g.shift) }
