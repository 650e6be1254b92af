package gclog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// rotatedSet is the files that one -Xlog or -Xloggc option wrote, oldest first.
type rotatedSet struct {
	name  string // the path without a rotation's suffix
	files []string
}

var rotationSuffix = regexp.MustCompile(`(\.\d{1,4})?(\.current)?(\.gz)?$`)

func setName(path string) string { return rotationSuffix.ReplaceAllString(path, "") }

func rotatedSets(ctx context.Context, paths []string) ([]*rotatedSet, error) {
	var sets []*rotatedSet
	byName := map[string]*rotatedSet{}
	for _, path := range paths {
		files, err := filesAt(filepath.Clean(path))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name := setName(file)
			if byName[name] == nil {
				byName[name] = &rotatedSet{name: name}
				sets = append(sets, byName[name])
			}
			// A file that is there both plain and gzipped is read once.
			same := func(other string) bool { return strings.TrimSuffix(other, ".gz") == strings.TrimSuffix(file, ".gz") }
			if set := byName[name]; !slices.ContainsFunc(set.files, same) {
				set.files = append(set.files, file)
			}
		}
	}
	for _, set := range sets {
		if err := set.sort(ctx); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// filesAt returns path itself or, for a folder, the visible files in it.
func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, nil // Opening it will report any error.
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder holds no files", path)
	}
	return files, err
}

// bytes returns the size of the set's files, as they are stored.
func (s *rotatedSet) bytes() (total int64) {
	for _, path := range s.files {
		if info, err := os.Stat(path); err == nil { // Opening it will report any error.
			total += info.Size()
		}
	}
	return total
}

// missed returns the set's other files in its folder.
func (s *rotatedSet) missed() []string {
	beside, _ := filesAt(filepath.Dir(s.name)) // Only a hint depends on it.
	return slices.DeleteFunc(beside, func(file string) bool {
		plain := strings.TrimSuffix(file, ".gz")
		return setName(file) != s.name || slices.Contains(s.files, plain) || slices.Contains(s.files, plain+".gz")
	})
}

// opening is what the start of a file says about its place in a rotated set.
// Names do not: HotSpot reuses their numbers in a circle.
type opening struct {
	date      time.Time
	uptime    time.Duration
	gcID      int
	startsJVM bool
	modified  time.Time
}

// openingBytes is how much of a file is read to find its opening.
const openingBytes = 256 << 10

func readOpening(ctx context.Context, path string) (opening, error) {
	p := newParser(&Log{}, path)
	first := p.jvm
	info, err := os.Stat(path)
	if err != nil {
		return opening{}, err
	}
	err = withFile(path, func(r io.Reader) error { return p.read(ctx, path, io.LimitReader(r, openingBytes)) })
	o := opening{date: first.clock.firstDate, uptime: first.clock.first, startsJVM: first.sawStart, modified: info.ModTime()}
	if len(first.pauses) > 0 {
		o.gcID = first.pauses[0].GCID
	}
	return o, err
}

func (s *rotatedSet) sort(ctx context.Context) error {
	if len(s.files) == 1 {
		return nil
	}
	openings := map[string]opening{}
	dated, starts := true, 0
	for _, path := range s.files {
		o, err := readOpening(ctx, path)
		if err != nil {
			return err
		}
		openings[path] = o
		dated = dated && !o.date.IsZero()
		if o.startsJVM {
			starts++
		}
	}
	slices.SortStableFunc(s.files, func(pathA, pathB string) int {
		a, b := openings[pathA], openings[pathB]
		switch {
		case dated:
			return cmp.Or(a.date.Compare(b.date), cmp.Compare(a.gcID, b.gcID))
		case starts > 1: // The uptimes of different JVMs say nothing of their order.
			return a.modified.Compare(b.modified)
		default:
			return cmp.Or(cmp.Compare(a.uptime, b.uptime), cmp.Compare(a.gcID, b.gcID), a.modified.Compare(b.modified))
		}
	})
	return nil
}

func withFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Only read.
	return read(file)
}
