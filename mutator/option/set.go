package option

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// List is the options that something accepts.
type List []*Info

// Find returns the option with a name in any letter case, or nil.
func (l List) Find(name string) *Info {
	if i := slices.IndexFunc(l, func(o *Info) bool { return strings.EqualFold(o.Name, name) }); i >= 0 {
		return l[i]
	}
	return nil
}

// Names returns the options' names.
func (l List) Names() []string {
	names := make([]string, len(l))
	for i, o := range l {
		names[i] = o.Name
	}
	return names
}

// Nearest returns the one of names, at least one, that is the fewest edits from name.
func Nearest(name string, names []string) string {
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
	}
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}

// Set holds the options of one run. They are read while it is set up, by one thread.
type Set struct{ given, inForce map[string]string }

// NewSet checks values, by option name, against the options that are accepted.
func NewSet(accepted List, values map[string]string) (*Set, error) {
	s := &Set{map[string]string{}, map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		info := accepted.Find(name)
		if info == nil {
			return nil, fmt.Errorf("no option %q here", name)
		}
		text, err := info.Check(values[name])
		if err != nil {
			return nil, err
		}
		s.given[info.Name] = text
	}
	return s, nil
}

// InForce returns the value of every option that has been read.
func (s *Set) InForce() map[string]string { return maps.Clone(s.inForce) }

// Unread returns an error if an option was given and nothing has read it, as
// when another option switches off the mechanism that it tunes.
func (s *Set) Unread() error {
	for _, name := range slices.Sorted(maps.Keys(s.given)) {
		if _, read := s.inForce[name]; !read {
			return fmt.Errorf("%s would do nothing beside the other options: leave it out", name)
		}
	}
	return nil
}
