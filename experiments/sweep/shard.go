package sweep

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

// maxLanes bounds the files that a process holds locked. Comparisons are dealt
// into lanes, and lanes to shards, so no comparison is split between hosts.
const maxLanes = 256

// Shard is part Index, from 1, of a sweep that is cut into Count.
type Shard struct{ Index, Count int }

// ParseShard reads a shard such as 2/8.
func ParseShard(text string) (s Shard, _ error) {
	index, count, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(strings.TrimSpace(index))
	s.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s.Index < 1 || s.Index > s.Count {
		return s, fmt.Errorf("%q is not a shard: write I/N, with I from 1 to N", text)
	}
	return s, nil
}

func lane(r plan.Run) int { return r.Comparison % maxLanes }

// Has reports whether r belongs to the shard.
func (s Shard) Has(r plan.Run) bool { return s.Count == 0 || lane(r)%s.Count == s.Index-1 }

// Shards returns the most shards that all get work.
func (s *Sweep) Shards() int { return min(s.comparisons, maxLanes) }
