package results

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
)

// FormatVersion is the version of the folder's format that this package reads and writes.
const FormatVersion = 1

// Manifest says what made a folder. manifest.json also holds the format
// version, and each Run's Options, Parameters and Varied.
type Manifest struct {
	Command []string `json:"command"`
	Build   Build    `json:"build"`
	Machine Machine  `json:"machine"`
}

// Build identifies the program.
type Build struct {
	ID       string `json:"id"` // Differs whenever the executable does.
	Version  string `json:"version"`
	Revision string `json:"revision,omitempty"`
	Modified bool   `json:"modified,omitempty"`
	Go       string `json:"go"`
}

// Machine describes the computer.
type Machine struct {
	Host  string `json:"host"`
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Cores int    `json:"cores"`
}

// NewManifest describes this program and machine, running command.
func NewManifest(command []string) Manifest {
	host, _ := os.Hostname() // Empty means unknown.
	build := Build{ID: executableID(), Go: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		build.Version = info.Main.Version
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				build.Revision = setting.Value
			case "vcs.modified":
				build.Modified = setting.Value == "true"
			}
		}
	}
	return Manifest{command, build, Machine{host, runtime.GOOS, runtime.GOARCH, runtime.NumCPU()}}
}

// executableID stands in for the revision, which `go run` does not record. It
// hashes only the start of the executable, where the linker puts its own hash
// of the whole.
func executableID() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // Only read.
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, 64<<10); err != nil {
		return ""
	}
	return fmt.Sprintf("gcrig-%.4x", hash.Sum(nil))
}

type manifestFile struct {
	FormatVersion int `json:"format_version"`
	Manifest
	Runs []runSettings `json:"runs"`
}

type runSettings struct {
	RunID      int               `json:"run_id"`
	Options    map[string]string `json:"options,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`
	Varied     map[string]string `json:"varied,omitempty"`
}

func (s *Set) encodeManifest(w io.Writer) error {
	file := manifestFile{FormatVersion, s.Manifest, make([]runSettings, len(s.Runs))}
	for i, run := range s.Runs {
		file.Runs[i] = runSettings{run.RunID, run.Options, run.Parameters, run.Varied}
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(file)
}

func decodeManifest(r io.Reader) (manifestFile, error) {
	var file manifestFile
	if err := json.NewDecoder(r).Decode(&file); err != nil {
		return file, fmt.Errorf("not a gcrig manifest: %w", err)
	}
	if file.FormatVersion != FormatVersion {
		return file, fmt.Errorf("format version %d, but this gcrig reads version %d", file.FormatVersion, FormatVersion)
	}
	return file, nil
}
