// Command options prints docs/options.md, from the options' declarations.
package main

import (
	"fmt"
	"strings"

	"github.com/gcrig/gcrig/experiments/catalogue"
)

const preface = `<!-- Generated: go run ./scripts/options > docs/options.md -->
# Options

Set one as ` + "`-XX:Name=value`, `-XX:+Name` or `-XX:-Name`, or under `[options]`" + ` in a plan. An option that
HotSpot has keeps its name and meaning. One that would do nothing in a run is refused.

| Option | Default | Takes | For | Meaning |
|---|---|---|---|---|
`

func page(known catalogue.Catalogue) string {
	var text strings.Builder
	text.WriteString(preface)
	for _, entry := range known.Options() {
		o, owners := entry.Item, strings.Join(entry.Owners, ", ")
		if len(entry.Owners) == len(known.Collectors) {
			owners = "every collector"
		}
		fmt.Fprintf(&text, "| `%s` | %s | %s | %s | %s |\n", o.Name, o.Default, o.Values, owners, o.Help)
	}
	return text.String()
}

func main() { fmt.Print(page(catalogue.Builtin())) }
