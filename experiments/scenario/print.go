package scenario

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// eventWidth suits the longest kind and cause.
const eventWidth = 44

// Printer returns a function for Play that prints a table: a row for each event, and a column for each space.
func (p *Performance) Printer(w io.Writer) func(Event) {
	unit, unitName := region.MiB, "MiB"
	if p.Heap < 8*region.MiB {
		unit, unitName = region.KiB, "KiB"
	}
	amount := func(n region.Bytes) string { return strconv.FormatFloat(float64(n)/float64(unit), 'f', 1, 64) }
	row := func(line, event string, spaces []mutator.Space, cell func(mutator.Space) string, note string) {
		text := fmt.Sprintf("%4s  %-*s", line, eventWidth, event)
		for _, s := range spaces {
			text += fmt.Sprintf(" %*s", max(len(s.Name), 7)+1, cell(s))
		}
		fmt.Fprintln(w, strings.TrimRight(text+"  "+note, " "))
	}
	return func(e Event) {
		if e.Text == Start && e.Spaces != nil {
			fmt.Fprintf(w, "%s under %s, with a heap of %v. Sizes are in %s.\n", p.player.Name, p.Collector.Name, p.Heap, unitName)
			row("line", "", e.Spaces, func(s mutator.Space) string { return s.Name }, "")
			row("", "capacity", e.Spaces, func(s mutator.Space) string { return amount(s.Capacity) }, "")
			return
		}
		event, notes := describe(e, amount)
		row(strconv.Itoa(e.Line), event, e.Spaces, func(s mutator.Space) string { return amount(s.Used) }, strings.Join(notes, ", "))
	}
}

func describe(e Event, amount func(region.Bytes) string) (event string, notes []string) {
	c := e.Collection
	if c == nil {
		return e.Text, nil
	}
	if c.Failed {
		notes = append(notes, "not all could be copied")
	}
	if c.Tenuring > 0 {
		notes = append(notes, fmt.Sprintf("tenuring threshold %d", c.Tenuring))
	}
	if last := e.Spaces[len(e.Spaces)-1]; last.Name == metaspaceName {
		notes = append(notes, "metaspace threshold "+amount(last.Capacity))
	}
	return fmt.Sprintf("%s (%s)", c.Kind, c.Cause), notes
}
