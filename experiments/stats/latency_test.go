package stats

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/experiments/results"
)

const ms = time.Millisecond

func served(requests ...request) Requests {
	return func(yield func(start, end time.Duration) bool) {
		for _, r := range requests {
			if !yield(r.start, r.end) {
				return
			}
		}
	}
}

func latencyAt(rows []results.Latency, measure results.Measure, p float64) time.Duration {
	return rows[slices.IndexFunc(rows, func(r results.Latency) bool { return r.Measure == measure && r.Percentile == p })].Latency
}

func TestPercentileIsNearestRank(t *testing.T) {
	var pauses []results.Pause
	for d := 1000 * ms; d > 0; d -= ms {
		pauses = append(pauses, results.Pause{Duration: d})
	}
	for p, want := range map[float64]time.Duration{0: ms, 50: 500 * ms, 99.9: 999 * ms, 99.95: 1000 * ms} {
		if got := Percentile(SortedDurations(pauses), p); got != want {
			t.Errorf("percentile %v is %v, want %v", p, got, want)
		}
	}
	var run results.Run
	SummarisePauses(&run, pauses)
	if run.Pauses.Or(0) != 1000 || run.PauseTotal.Or(0) != 500500*ms || run.PauseP99.Or(0) != 990*ms || run.PauseMax.Or(0) != 1000*ms {
		t.Errorf("summary %+v", run)
	}
}

// Starts 0, 1, 2, 13 and ends 1, 2, 13, 14 give metered latencies 1, 1, 11,
// 4.25. The unit is 100 ns, small enough for the histogram to be exact.
func TestMeteredLatencyVector(t *testing.T) {
	mutators := []Requests{served(request{0, 100}, request{200, 1300}), served(), served(request{100, 200}, request{1300, 1400})}
	rows := append(ClosedLoopLatency(1, mutators), OpenLoopLatency(1, mutators)...)
	for measure, want := range map[results.Measure][3]time.Duration{
		results.MeasureSimple: {100, 100, 1100}, results.MeasureMetered: {100, 425, 1100}, results.MeasureDue: {100, 100, 1100},
	} {
		if got := [3]time.Duration{latencyAt(rows, measure, 50), latencyAt(rows, measure, 75), latencyAt(rows, measure, 100)}; got != want {
			t.Errorf("%s: %v, want %v", measure, got, want)
		}
	}
	if rows := ClosedLoopLatency(1, []Requests{served()}); rows != nil {
		t.Errorf("no requests gave %v", rows)
	}
}

func TestLatencyMatchesSortingEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var mutators []Requests
		var all []request
		for m := range time.Duration(rapid.IntRange(1, 5).Draw(t, "mutators")) {
			lengths := rapid.SliceOfN(rapid.Int64Range(1, 1e6), 1, 9).Draw(t, "lengths")
			var own []request
			at := m // With lengths that are multiples of 8, no two starts tie.
			for i := range rapid.IntRange(1, 1500).Draw(t, "requests") {
				own = append(own, request{at, at + 8*time.Duration(lengths[i%len(lengths)])})
				at = own[i].end
			}
			mutators, all = append(mutators, served(own...)), append(all, own...)
		}
		slices.SortFunc(all, func(a, b request) int { return cmp.Compare(a.start, b.start) })
		exact := map[results.Measure][]time.Duration{}
		for k, r := range all {
			arrival := all[len(all)-1].start * time.Duration(k) / time.Duration(len(all))
			exact[results.MeasureSimple] = append(exact[results.MeasureSimple], r.end-r.start)
			exact[results.MeasureMetered] = append(exact[results.MeasureMetered], r.end-min(r.start, arrival))
		}
		for _, row := range ClosedLoopLatency(1, mutators) {
			slices.Sort(exact[row.Measure])
			if want := Percentile(exact[row.Measure], row.Percentile); row.Latency < want || row.Latency > want+want/1000 || row.Requests != int64(len(all)) {
				t.Fatalf("%+v, want %v", row, want)
			}
		}
	})
}

func BenchmarkClosedLoopLatency(b *testing.B) {
	const each = 1_000_000
	steady := func(length time.Duration) Requests {
		return func(yield func(start, end time.Duration) bool) {
			for i := time.Duration(0); i < each && yield(i*length, (i+1)*length); i++ {
			}
		}
	}
	for b.Loop() {
		ClosedLoopLatency(1, []Requests{steady(300), steady(310), steady(320), steady(330)})
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/(4*each), "ns/request")
}
