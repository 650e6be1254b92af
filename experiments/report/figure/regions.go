package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gcrig/gcrig/experiments/results"
)

// RegionHistory shows snapshots of the heap side by side, each a column of
// regions in order, and marks the old regions that were chosen.
func RegionHistory(title string, snapshots [][]results.Region) *Figure {
	const chosen = results.RegionKind("old, chosen")
	kinds := append(RegionKinds(), chosen)
	colours := map[results.RegionKind]Colour{chosen: 0x000000}
	for _, kind := range RegionKinds() {
		colours[kind] = RegionColour(kind)
	}
	kindOf := func(r results.Region) results.RegionKind {
		if r.Chosen && r.Kind == results.RegionOld {
			return chosen
		}
		return r.Kind
	}
	var regions span
	for _, snapshot := range snapshots {
		regions.add(float64(snapshot[0].Region))
		regions.add(float64(snapshot[len(snapshot)-1].Region) + 1)
	}
	f := &Figure{title: title, width: pageWidth}
	for _, kind := range kinds {
		f.legend = append(f.legend, legendEntry{string(kind), colours[kind]})
	}
	columns := span{0.5, float64(len(snapshots)) + 0.5, true}
	f.addPanel(plotHeight, columns, Axis{Label: "Region (index)", Tight: true}, regions, func(c draw.Canvas, toX, toY func(float64) vg.Length) {
		fill(c, color.White, c.Path())
		stretches := map[results.RegionKind]vg.Path{}
		for i, rest := range snapshots {
			for len(rest) > 0 {
				kind, n := kindOf(rest[0]), 1
				for n < len(rest) && kindOf(rest[n]) == kind && rest[n].Region == rest[0].Region+n {
					n++
				}
				path, x := stretches[kind], toX(float64(i+1))
				segment(&path, x, toY(float64(rest[0].Region)), x, toY(float64(rest[0].Region+n)))
				stretches[kind], rest = path, rest[n:]
			}
		}
		for _, kind := range kinds {
			stroke(c, draw.LineStyle{Color: colours[kind], Width: toX(1) - toX(0)}, stretches[kind])
		}
	})
	f.panels[0].plot.X.Label.Text = "Snapshot (in order of time)"
	return f
}
