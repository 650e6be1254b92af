package report

import (
	"cmp"
	"encoding/json"
	"html/template"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/report/figure"
	"github.com/gcrig/gcrig/experiments/report/study"
	"github.com/gcrig/gcrig/experiments/results"
)

// mapBudget bounds the bytes of a page's region maps, taken together.
const mapBudget = 1_200_000

// regionMap is the heap at a run's collections, for regionmap.js to draw.
type regionMap struct {
	Shown, Total int // Snapshots.
	Legend       []regionKind
	Data         template.JS
}

type regionKind struct {
	Name   results.RegionKind `json:"name"`
	Colour string             `json:"colour"`
}

type mapData struct {
	Unit      string        `json:"unit"`
	Kinds     []regionKind  `json:"kinds"`
	Reasons   []string      `json:"reasons"`
	Snapshots []mapSnapshot `json:"snapshots"`
}

type mapSnapshot struct {
	GCID  int     `json:"gc"`
	Time  float64 `json:"time"`
	Pause string  `json:"pause"`
	// Each region is its index, kind, bytes used, bytes live, remembered cards,
	// predicted nanoseconds, whether chosen, and reason. Unknown is -1.
	Regions [][8]int64 `json:"regions"`
}

type snapshot = []results.Region

// snapshotsOf sorts regions, and splits them into snapshots in order of time.
func snapshotsOf(regions []results.Region) []snapshot {
	moment := func(a, b results.Region) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.GCID, b.GCID)) }
	slices.SortFunc(regions, func(a, b results.Region) int { return cmp.Or(moment(a, b), cmp.Compare(a.Region, b.Region)) })
	var snapshots []snapshot
	for len(regions) > 0 {
		n := 1
		for n < len(regions) && moment(regions[0], regions[n]) == 0 {
			n++
		}
		snapshots, regions = append(snapshots, regions[:n]), regions[n:]
	}
	return snapshots
}

// thin keeps n snapshots, evenly spread. Those that chose old regions are what
// a reader comes for, so they get up to half of the places however rare they are.
func thin(snapshots []snapshot, n int) []snapshot {
	if len(snapshots) <= n {
		return snapshots
	}
	var mixed, others []int
	for i, s := range snapshots {
		if slices.ContainsFunc(s, func(r results.Region) bool { return r.Chosen && r.Kind == results.RegionOld }) {
			mixed = append(mixed, i)
		} else {
			others = append(others, i)
		}
	}
	places := min(len(mixed), max((n+1)/2, n-len(others)))
	indexes := append(spread(mixed, places), spread(others, n-places)...)
	slices.Sort(indexes)
	kept := make([]snapshot, n)
	for i, index := range indexes {
		kept[i] = snapshots[index]
	}
	return kept
}

func spread(items []int, n int) []int {
	picked := make([]int, n)
	for i := range picked {
		picked[i] = items[i*len(items)/n]
	}
	return picked
}

// newRegionMap keeps as many snapshots as fit in budget bytes, and at least one.
func newRegionMap(r *study.Run, snapshots []snapshot, budget int) (*regionMap, error) {
	m := &regionMap{Total: len(snapshots)}
	for _, kind := range figure.RegionKinds() {
		m.Legend = append(m.Legend, regionKind{kind, figure.RegionColour(kind).String()})
	}
	const leastRegionBytes = 20
	m.Shown = min(m.Total, max(1, budget/leastRegionBytes/(len(r.Rows.Regions)/m.Total)))
	for {
		encoded, err := json.Marshal(m.data(r, thin(snapshots, m.Shown))) // It escapes <, so no text can end the script.
		if err != nil || len(encoded) <= budget || m.Shown == 1 {
			m.Data = template.JS(encoded)
			return m, err
		}
		m.Shown = max(1, int(0.95*float64(m.Shown)*float64(budget)/float64(len(encoded))))
	}
}

func (m *regionMap) data(r *study.Run, snapshots []snapshot) mapData {
	data, kinds := mapData{Unit: unitOf(r.Clock), Kinds: m.Legend}, figure.RegionKinds()
	reasons, pauses := map[string]int{}, map[int][]*results.Pause{}
	for i := range r.Rows.Pauses {
		p := &r.Rows.Pauses[i]
		pauses[p.GCID] = append(pauses[p.GCID], p)
	}
	for _, s := range snapshots {
		shown := mapSnapshot{GCID: s[0].GCID, Time: study.Millis(s[0].Time), Pause: describePause(pauses[s[0].GCID], s[0].Time, data.Unit)}
		for _, region := range s {
			if _, seen := reasons[region.Reason]; !seen {
				reasons[region.Reason], data.Reasons = len(data.Reasons), append(data.Reasons, region.Reason)
			}
			var chosen int64
			if region.Chosen {
				chosen = 1
			}
			shown.Regions = append(shown.Regions, [8]int64{
				int64(region.Region), int64(slices.Index(kinds, region.Kind)), region.UsedBytes, region.LiveBytes.Or(-1),
				region.RemsetCards.Or(-1), int64(region.Predicted.Or(-1)), chosen, int64(reasons[region.Reason]),
			})
		}
		data.Snapshots = append(data.Snapshots, shown)
	}
	return data
}

// describePause tells of the pause in which a snapshot was taken: of its
// collection's pauses, the last to start by then.
func describePause(pauses []*results.Pause, taken time.Duration, unit string) string {
	var found *results.Pause
	for _, p := range pauses {
		if p.Start.Or(0) <= taken && (found == nil || p.Start.Or(0) > found.Start.Or(0)) {
			found = p
		}
	}
	if found == nil {
		return ""
	}
	text := found.Kind + " pause of " + number(study.Millis(found.Duration)) + " " + unit
	if predicted, ok := found.Predicted.Get(); ok {
		text += ", predicted " + number(study.Millis(predicted))
	}
	return text
}
