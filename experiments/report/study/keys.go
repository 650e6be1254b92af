package study

import (
	"slices"
	"strconv"
)

// assignKeys says which study and configuration each run belongs to.
//
// A run that crashed or timed out may not have lived to record its settings.
// Taken at its word it would form a configuration of its own, and leave its
// repeats looking sound. So it joins the successful run that it does not
// contradict or, failing that, such a run's study.
func assignKeys(runs []*Run) {
	for _, r := range runs {
		r.studyKey, r.configKey = key(work(r))+key(conditions(r)), r.HeapBytes.String()+key(settings(r))
	}
	type model struct {
		*Run
		traits map[trait]bool
	}
	var models []model
	succeeded := slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return !r.OK() })
	for _, repeats := range groupBy(succeeded, func(r *Run) [2]string { return [2]string{r.studyKey, r.configKey} }) {
		m := model{repeats[0], map[trait]bool{}}
		for _, t := range slices.Concat(studyTraits(m.Run), configTraits(m.Run)) {
			m.traits[t] = true
		}
		models = append(models, m)
	}
	for _, r := range runs {
		if r.OK() {
			continue
		}
		ofStudy, ofConfig := studyTraits(r), configTraits(r)
		var inStudy []model
		for _, m := range models {
			if agree(ofStudy, m.traits) && sameVariedParameters(r, m.Run) {
				inStudy = append(inStudy, m)
			}
		}
		if i := slices.IndexFunc(inStudy, func(m model) bool { return agree(ofConfig, m.traits) }); i >= 0 {
			r.studyKey, r.configKey = inStudy[i].studyKey, inStudy[i].configKey
		} else if len(inStudy) > 0 {
			r.studyKey = inStudy[0].studyKey
		}
	}
}

// studyTraits spells out the conditions for which empty means "no", not "unknown".
func studyTraits(r *Run) []trait {
	exact := trait{"exactly", strconv.FormatBool(r.Verify) + strconv.Quote(r.Fault) + r.Profile}
	return slices.Concat(work(r), conditions(r), []trait{exact})
}

func configTraits(r *Run) []trait {
	return append([]trait{{"heap", r.HeapBytes.String()}, {"heap_factor", r.HeapFactor.String()}}, settings(r)...)
}

// agree reports whether each known one of traits is among others.
func agree(traits []trait, others map[trait]bool) bool {
	return !slices.ContainsFunc(traits, func(t trait) bool { return t.value != "" && !others[t] })
}

func sameVariedParameters(failed, other *Run) bool {
	for name, value := range failed.Varied {
		if _, isParameter := other.Parameters[name]; isParameter && other.Varied[name] != value {
			return false
		}
	}
	return true
}
