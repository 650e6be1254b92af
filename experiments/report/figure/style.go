package figure

import (
	"fmt"
	"hash/crc32"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gcrig/gcrig/experiments/results"
)

// Colour is 0xRRGGBB. All come from the colour-blind-safe palettes of Okabe
// and Ito, and of Paul Tol.
type Colour uint32

// RGBA lets c be drawn with.
func (c Colour) RGBA() (r, g, b, a uint32) {
	return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 0xff}.RGBA()
}

// String returns c as CSS writes it.
func (c Colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// Thumbnail implements plot.Thumbnailer.
func (c Colour) Thumbnail(canvas *draw.Canvas) { fill(*canvas, c, canvas.Path()) }

// Style tells one series from another, in greyscale too.
type Style struct {
	Colour Colour
	shape  int
	dashes int
}

// StyleOf gives a collector the same colour in every figure of every report.
// Its variants, numbered from 0, differ in dashes and marker.
func StyleOf(collector string, variant int) Style {
	known := map[string]Style{
		"serial": {0xe69f00, 0, 0}, "cms": {0x009e73, 1, 0}, "g1": {0x0072b2, 2, 0}, "parallel": {0x56b4e9, 3, 0},
		"zgc": {0xd55e00, 4, 0}, "immix": {0xcc79a7, 0, 0}, "marksweep": {0x332288, 1, 0}, "markcompact": {0x999933, 2, 0},
		"semispace": {0x882255, 3, 0}, "refcount": {0x44aa99, 4, 0}, "shenandoah": {0xaa4499, 1, 0}, "nogc": {0x777777, 3, 0},
	}
	style, ok := known[collector]
	if !ok {
		spare := []Colour{0x000000, 0x117733, 0xcc6677, 0x664400, 0x6699cc, 0xee3377}
		hash := crc32.ChecksumIEEE([]byte(collector))
		style = Style{Colour: spare[hash%uint32(len(spare))], shape: int(hash >> 24), dashes: int(hash >> 16 & 0xff)}
	}
	style.shape, style.dashes = style.shape+variant, style.dashes+variant
	return style
}

// RegionColour returns the colour of a kind of region.
func RegionColour(kind results.RegionKind) Colour {
	switch kind {
	case results.RegionEden:
		return 0xccbb44
	case results.RegionSurvivor:
		return 0x66ccee
	case results.RegionOld:
		return 0x4477aa
	case results.RegionHumongous:
		return 0xaa3377
	}
	return 0xeeeeee
}

// RegionKinds lists the kinds of region in the order of a legend.
func RegionKinds() []results.RegionKind {
	return []results.RegionKind{results.RegionEden, results.RegionSurvivor, results.RegionOld, results.RegionHumongous, results.RegionFree}
}

func (s Style) line() draw.LineStyle {
	patterns := [][]vg.Length{nil, {4, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}}
	return draw.LineStyle{Color: s.Colour, Width: 1.1, Dashes: patterns[s.dashes%len(patterns)]}
}

// mark adds s's marker to path: a regular polygon, which is compact in SVG.
func (s Style) mark(path *vg.Path, x, y, radius vg.Length) {
	shapes := [...]struct{ corners, turn float64 }{{4, 0.125}, {3, 0.25}, {8, 0.0625}, {4, 0}, {3, 0.75}}
	shape := shapes[s.shape%len(shapes)]
	radius *= vg.Length(0.75 + 1.5/shape.corners) // About equal areas.
	for i := range int(shape.corners) {
		sin, cos := math.Sincos(2 * math.Pi * (shape.turn + float64(i)/shape.corners))
		if corner := (vg.Point{X: x + radius*vg.Length(cos), Y: y + radius*vg.Length(sin)}); i == 0 {
			path.Move(corner)
		} else {
			path.Line(corner)
		}
	}
	path.Close()
}

const markerRadius = 2.2

// Thumbnail implements plot.Thumbnailer.
func (s Style) Thumbnail(c *draw.Canvas) {
	rule(s.line()).Thumbnail(c)
	var marker vg.Path
	s.mark(&marker, c.Center().X, c.Center().Y, markerRadius)
	fill(*c, s.Colour, marker)
}

// rule is a line with no markers.
type rule draw.LineStyle

func (r rule) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(draw.LineStyle(r), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}
