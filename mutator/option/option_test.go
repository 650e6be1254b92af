package option_test

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

var (
	flag   = option.Bool("Flag", true, "")
	count  = option.Int("Count", 3, -1, 10, "")
	share  = option.Float("Share", 0.5, 0, 1, "")
	size   = option.Size("Size", region.KiB, 32, region.GiB, "")
	choice = option.Choice("Choice", "", "first", "second")
	all    = option.List{flag.Info, count.Info, share.Info, size.Info, choice.Info}
)

func TestEachValueHasOneSpelling(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"flag", "FALSE", "false"}, {"Flag", "maybe", ""},
		{"Count", " +07 ", "7"}, {"Count", "-1", "-1"}, {"Count", "11", ""}, {"Count", "1.0", ""}, {"Count", "", ""},
		{"Share", ".250", "0.25"}, {"Share", "NaN", ""}, {"Share", "1.01", ""},
		{"Size", "4096", "4k"}, {"Size", "1.5M", "1536k"}, {"Size", "192 MiB", "192m"}, {"Size", "1024mb", "1g"}, {"Size", "33", "33"},
		{"Size", "31", ""}, {"Size", "1t", ""}, {"Size", "m", ""}, {"Size", "1mm", ""}, {"Size", "-1k", ""}, {"Size", "1,5m", ""}, {"Size", "inf", ""},
		{"Choice", "Second", "second"}, {"Choice", "third", ""},
	} {
		info := all.Find(c.name)
		got, err := info.Check(c.text)
		if got != c.want || (err != nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), info.Values) {
			t.Errorf("%s=%q: got %q, %v; want %q", c.name, c.text, got, err, c.want)
		}
	}
}

func TestASetRecordsWhatIsReadAndRefusesWhatIsNot(t *testing.T) {
	s, err := option.NewSet(all, map[string]string{"size": "2048", "Count": "5"})
	if err != nil {
		t.Fatal(err)
	}
	if size.Or(s, 64) != 2*region.KiB || share.Or(s, 0.75) != 0.75 || !flag.In(s) {
		t.Errorf("in force: %v", s.InForce())
	}
	if err := s.Unread(); err == nil || !strings.HasPrefix(err.Error(), "Count ") {
		t.Errorf("with Count unread: %v", err)
	}
	count.Settle(s, count.In(s)-1)
	if got := s.InForce(); s.Unread() != nil || len(got) != 4 || got["Count"] != "4" || got["Size"] != "2k" {
		t.Errorf("in force: %v, %v", got, s.Unread())
	}
}

func FuzzASpellingReadsBackAsItself(f *testing.F) {
	for _, text := range []string{"1", "t", "1e3k", "0x1p10", "-0", "0.1g", "FIRST", "9007199254740993"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, info := range all {
			if spelling, err := info.Check(text); err == nil {
				if again, err := info.Check(spelling); again != spelling {
					t.Errorf("%s: %q, then %q, then %q: %v", info.Name, text, spelling, again, err)
				}
			}
		}
	})
}
