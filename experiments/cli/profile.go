package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pkg/profile"
)

func profileModes() map[string]func(*profile.Profile) {
	return map[string]func(*profile.Profile){
		"cpu": profile.CPUProfile, "mem": profile.MemProfileAllocs, "block": profile.BlockProfile,
		"mutex": profile.MutexProfile, "trace": profile.TraceProfile,
	}
}

func profileKinds() []string { return slices.Sorted(maps.Keys(profileModes())) }

// profiler returns a function that starts a profile of the given kind, or of none, in a folder.
func profiler(kind string) (func(dir string) (stop func()), error) {
	if kind == "" {
		return func(string) func() { return func() {} }, nil
	}
	mode, known := profileModes()[kind]
	if !known {
		return nil, fmt.Errorf("no profile %q: use one of %s", kind, strings.Join(profileKinds(), ", "))
	}
	return func(dir string) func() {
		return profile.Start(mode, profile.ProfilePath(dir), profile.Quiet, profile.NoShutdownHook).Stop
	}, nil
}
