package perfetto

import (
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

func TestEventsAreInMicrosecondsOnNamedTracks(t *testing.T) {
	at := results.Known(2 * time.Millisecond)
	var out strings.Builder
	err := Write(&out, "g1", &results.Set{
		Pauses: []results.Pause{{GCID: 4, Kind: "young", Start: at, Duration: 1500, AfterBytes: results.Known[int64](64)}, {Kind: "undated"}},
		Phases: []results.Phase{{GCID: 4, Phase: "mark", Concurrent: true, Start: at, Duration: time.Second}},
		Stalls: []results.Stall{{Mutator: 1, Cause: "pacing", Start: at}},
	})
	want := `{"displayTimeUnit":"ms","traceEvents":[{"name":"process_name","ph":"M","pid":1,"tid":0,"ts":0,"args":{"name":"g1"}}
,{"name":"thread_name","ph":"M","pid":1,"tid":2,"ts":0,"args":{"name":"pauses"}}
,{"name":"young","ph":"X","pid":1,"tid":2,"ts":2000,"dur":1.5,"args":{"gc_id":4}}
,{"name":"heap in use","ph":"C","pid":1,"tid":0,"ts":2001.5,"args":{"bytes":64}}
,{"name":"thread_name","ph":"M","pid":1,"tid":3,"ts":0,"args":{"name":"concurrent: mark"}}
,{"name":"mark","ph":"X","pid":1,"tid":3,"ts":2000,"dur":1000000,"args":{"gc_id":4}}
,{"name":"thread_name","ph":"M","pid":1,"tid":4,"ts":0,"args":{"name":"stalls of mutator 1"}}
,{"name":"pacing","ph":"X","pid":1,"tid":4,"ts":2000,"dur":0}
]}
`
	if err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
