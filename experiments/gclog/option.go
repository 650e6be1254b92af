package gclog

import (
	"fmt"
	"regexp"
	"strings"
)

// Option is an -Xlog option.
type Option struct {
	Details bool   // gc*, not gc
	File    string // "" for the standard output
}

// A file's name ends at a colon, unless that is in quotes or follows a drive letter.
var optionPattern = regexp.MustCompile(`^-Xlog:gc(\*)?(?:=info)?(?::(file=)?("[^"]+"|(?:[A-Za-z]:[\\/])?[^:]+)?(?::(?:uptime,level,tags)?)?)?$`)

// ParseOption reads an option such as -Xlog:gc*:file=gc.log.
func ParseOption(arg string) (Option, error) {
	match := optionPattern.FindStringSubmatch(arg)
	if match == nil || match[3] == "stderr" || match[2] != "" && match[3] == "" {
		return Option{}, fmt.Errorf("%s: gcrig writes -Xlog:gc and -Xlog:gc*, with the default decorators, to the standard output or to :file=PATH", arg)
	}
	option := Option{Details: match[1] != "", File: strings.Trim(match[3], `"`)}
	if match[2] == "" && match[3] == "stdout" {
		option.File = ""
	}
	return option, nil
}
