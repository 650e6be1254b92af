package stats

import "math"

// Cost is what one configuration spent on a fixed amount of work, in wall or
// CPU time.
type Cost struct {
	Total Estimate
	GC    float64 // The part of the total that is plainly the collector's.
}

// LowerBoundOverhead divides each total by the least that any configuration
// spent outside its collector (Cai et al., ISPASS 2022), so 1.043 means at
// least 4.3%. It returns nil unless each configuration spent something there.
func LowerBoundOverhead(costs []Cost) []Estimate {
	distilled := math.Inf(1)
	for _, cost := range costs {
		distilled = min(distilled, cost.Total.Value-cost.GC)
	}
	if distilled <= 0 {
		return nil
	}
	overheads := make([]Estimate, len(costs))
	for i, cost := range costs {
		overheads[i] = Estimate{cost.Total.Value / distilled, cost.Total.Low / distilled, cost.Total.High / distilled}
	}
	return overheads
}
