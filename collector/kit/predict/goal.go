package predict

import "time"

// Goal keeps pauses to at most Pause in any Window (Detlefs et al., ISMM 2004).
type Goal struct {
	Pause, Window time.Duration
	recent        []interval
}

type interval struct{ start, end time.Duration }

// Add records a pause.
func (g *Goal) Add(start, end time.Duration) {
	for len(g.recent) > 0 && g.recent[0].end <= end-g.Window {
		g.recent = g.recent[1:]
	}
	g.recent = append(g.recent, interval{start, end})
}

// Delay returns how long after now a pause of the given length must start to keep the goal.
func (g *Goal) Delay(now, length time.Duration) time.Duration {
	length = min(length, g.Pause)
	// Going back in time, find the latest moment that the pause's window must leave out.
	allowed := g.Pause - length
	for i := len(g.recent) - 1; i >= 0; i-- {
		p := g.recent[i]
		if p.end-p.start > allowed {
			return max(0, p.end-allowed+g.Window-length-now)
		}
		allowed -= p.end - p.start
	}
	return 0
}
