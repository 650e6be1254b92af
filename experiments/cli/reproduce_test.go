package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const paperText = `title = "<b>|"
citation = "c"
setup = "s"
collectors = "semispace"
workloads = "queue"
scale = "tiny"
clock = "sim:1"
size = 2000
heaps = ["64k", "1m"]
repeat = 2
claim = [
  {name = "true", published = "=p", ours = "o", value = 'allocated_bytes["heap=1m"]', at_least = 1},
  {name = "false", published = "p", ours = "o", value = 'allocated_bytes["heap=1m"]', at_most = 1, why = "Because."},
  {name = "failed", published = "p", ours = "o", value = 'allocated_bytes["heap=64k"]', at_least = 1},
]
figure = [{name = "f", title = "t", across = "heap", y = "wall_ms", by = "collector", y_label = "y"}]
`

func TestReproduce(t *testing.T) {
	t.Chdir(t.TempDir())
	broken := strings.NewReplacer("queue", "broken", "size = 2000", "").Replace(paperText)
	for name, text := range map[string]string{"p.toml": paperText, "q.toml": paperText, "bug.toml": broken} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args   string
		status int
	}{
		{"p.toml --out out", 0},
		{"p.toml q.toml --out out", 0},
		{"p.toml --out out", exitUsage}, // Its summary would leave q out.
		{"p.toml q.toml --out out --seed 2", exitUsage},
		{"p.toml --out .", exitUsage},
		{"p.toml p.toml", exitUsage},
		{"p.toml --repeat 1", exitUsage},
		{"g2", exitUsage},
		{"g1 cms --text", exitUsage},
		{"bug.toml", exitCheckFailed},
	} {
		if status := Main(withBrokenWorkload(), strings.Fields("reproduce "+c.args)); status != c.status {
			t.Errorf("%s: status %d, want %d", c.args, status, c.status)
		}
	}
	for file, wanted := range map[string][]string{
		"claims.csv":      {"paper,claim,published,measured,clock,verdict,", "q,true,'=p,", ",sim,holds,", ",sim,differs,", "p,failed,p,,sim,inconclusive,", "status oom"},
		"report.html":     {"&lt;b&gt;|", "Because.", ", simulated", "data:image/svg"},
		"README.md":       {`\<b\>\|`, "Because.", "(figures/p/f.svg)"},
		"figures/p/f.csv": {"semispace,64k,,,,,sim,run 1"},
		"figures/p/f.svg": {"Simulated", "Left out"},
	} {
		text, err := os.ReadFile(filepath.Join("out", file))
		for _, part := range wanted {
			if !strings.Contains(string(text), part) {
				t.Errorf("%s lacks %q (%v)", file, part, err)
			}
		}
	}
}
