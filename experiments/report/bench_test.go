package report

import "testing"

// BenchmarkMillionPauses reports on 2,000 runs of 500 pauses each. The folder
// is the benchmark's ArtifactDir, so it can be kept for timing the command.
func BenchmarkMillionPauses(b *testing.B) {
	dir := b.ArtifactDir()
	must(b, sweep{
		workloads:  []string{"cache", "splay", "trees", "gcold", "synthetic", "graph", "queue", "strings"},
		collectors: []string{"serial", "parallel", "cms", "g1", "marksweep", "markcompact", "semispace", "refcount", "immix", "zgc"},
		heaps:      []int64{32, 48, 64, 96, 128}, repeats: 5, pauses: 500,
	}.results().Write(dir))
	for b.Loop() {
		_, err := Write([]string{dir}, Options{})
		must(b, err)
	}
}
