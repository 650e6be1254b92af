package report

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gcrig/gcrig/experiments/report/study"
	"github.com/gcrig/gcrig/experiments/results"
)

const mebibyte = 1 << 20

// unitOf is the one place that names a time's unit, so no simulated time goes unmarked.
func unitOf(clock results.Clock) string {
	if clock == results.ClockSim {
		return "simulated ms"
	}
	return "ms"
}

func metricName(m study.Metric) string {
	return map[study.Metric]string{
		study.Wall: "Wall time", study.CPU: "CPU time", study.PauseTotal: "Total pause", study.PauseP99: "Pause p99",
		study.PauseMax: "Longest pause", study.StallTotal: "Total stall", study.LatencyP999: "Latency p99.9",
	}[m]
}

func distributionName(d study.Distribution) string {
	return map[study.Distribution]string{
		study.Pauses: "Pause", study.SimpleLatency: "Simple latency",
		study.MeteredLatency: "Metered latency", study.DueLatency: "Open-loop latency",
	}[d]
}

func heapName(heap results.Opt[int64]) string {
	bytes, ok := heap.Get()
	if !ok {
		return ""
	}
	return strconv.FormatFloat(math.Round(100*float64(bytes)/mebibyte)/100, 'f', -1, 64) + " MiB"
}

// decimalsFor returns how many decimals give v three significant digits.
func decimalsFor(v float64) int {
	if v == 0 {
		return 0
	}
	return min(max(2-int(math.Floor(math.Log10(math.Abs(v)))), 0), 6)
}

func number(v float64) string { return strconv.FormatFloat(v, 'f', decimalsFor(v), 64) }

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
