package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// recordAnnotation says what install has changed, on Rancher's Deployment and on its whitelist.
const recordAnnotation = "docker-machine-driver-harvester/install"

const recordFormat = 1

// record lives on the Deployment, so that one write changes the variables and their record together.
type record struct {
	Format int `json:"format"`
	ownership
	// ImageSetting is the value that Rancher's setting for the job image had at first.
	ImageSetting string `json:"imageSetting,omitempty"`
	// Undo is kept until the last change has been seen to roll out.
	Undo *undo `json:"undo,omitempty"`
}

type ownership struct {
	// Set has the fingerprint of each variable that install wrote. One that has another value by now is the admin's.
	Set map[string]string `json:"set,omitempty"`
	// Replaced are the admin's own entries, which --overwrite has displaced.
	Replaced map[string]variable `json:"replaced,omitempty"`
}

type undo struct {
	// Generation is the Deployment's after the change. With any other, a failed rollout is not ours to undo.
	Generation int64 `json:"generation"`
	// Variables are the entries from before the change. Null stands for none.
	Variables map[string]*variable `json:"variables"`
	ownership
}

func readRecord(annotation string) (*record, error) {
	if annotation == "" {
		return nil, nil
	}
	r := &record{}
	if json.Unmarshal([]byte(annotation), r) != nil || r.Format != recordFormat {
		return nil, problem.New(problem.InvalidState,
			"the annotation %s of Rancher's Deployment is damaged, or from a later release", recordAnnotation).
			Advise("Use the release that ran rancher install, or a later one.")
	}
	return r, nil
}

func fingerprint(value string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(value))) }

// state is all that install changes on the Deployment. Its methods are pure.
type state struct {
	env environment
	// record is nil where install has changed nothing.
	record *record
}

func (s state) owns(name string) bool {
	found := s.env.find(name)
	if s.record == nil || found == nil || found.ValueFrom != nil {
		return false
	}
	return s.record.Set[name] == fingerprint(found.text())
}

// ownedJobVariables are the ones that the whitelist must name.
func (s state) ownedJobVariables() []string {
	return slices.DeleteFunc(slices.Clone(jobVariables), func(name string) bool {
		return !s.owns(name) || s.env.value(name) == ""
	})
}

// neededInSetting is the same, unless the admin's variable decides the whitelist.
func (s state) neededInSetting() []string {
	if s.env.find(whitelistVariable) != nil {
		return nil
	}
	return s.ownedJobVariables()
}

// taken names the admin's own variables that differ from the wanted values.
func (s state) taken(wanted map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(name string) bool {
		return s.env.find(name) == nil || s.owns(name) || s.env.holds(name, wanted[name])
	})
}

func (s state) clone() state {
	copied := record{Format: recordFormat}
	if s.record != nil {
		copied = *s.record
	}
	set := map[string]string{}
	replaced := map[string]variable{}
	maps.Copy(set, copied.Set)
	maps.Copy(replaced, copied.Replaced)
	copied.ownership = ownership{Set: set, Replaced: replaced}
	return state{env: s.env, record: &copied}
}

// with gives variables the wanted values. An empty value removes one of ours, and blanks one of the admin's.
func (s state) with(wanted map[string]string) state {
	next := s.clone()
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		value := wanted[name]
		present := s.env.find(name)
		if s.env.holds(name, value) {
			continue
		}
		if present == nil {
			delete(next.record.Replaced, name)
		} else if !s.owns(name) {
			next.record.Replaced[name] = *present
		}
		if _, isAdmins := next.record.Replaced[name]; value == "" && !isAdmins {
			next.env = next.env.with(name, nil)
			delete(next.record.Set, name)
			continue
		}
		entry := newVariable(name, value)
		next.env = next.env.with(name, &entry)
		next.record.Set[name] = fingerprint(value)
	}
	return next
}

// uninstalled takes our variables away, and brings the admin's back. One that the admin has changed since stays.
func (s state) uninstalled() state {
	next := s.clone()
	for name := range next.record.Set {
		if !s.owns(name) {
			continue
		}
		if original, replaced := next.record.Replaced[name]; replaced {
			next.env = next.env.with(name, &original)
		} else {
			next.env = next.env.with(name, nil)
		}
	}
	next.record.ownership = ownership{}
	next.record.Undo = nil
	return next
}

// differences names the variables that another state has otherwise.
func (s state) differences(other state) (names []string) {
	for _, entry := range slices.Concat(other.env, s.env) {
		if toJSON(s.env.find(entry.Name)) != toJSON(other.env.find(entry.Name)) {
			names = union(names, entry.Name)
		}
	}
	return names
}

// undoableTo notes how to get back to an earlier state.
func (s state) undoableTo(earlier state, generation int64) state {
	next := s.clone()
	next.record.Undo = &undo{
		Generation: generation,
		Variables:  map[string]*variable{},
		ownership:  earlier.clone().record.ownership,
	}
	for _, name := range s.differences(earlier) {
		next.record.Undo.Variables[name] = earlier.env.find(name)
	}
	return next
}

// undone is the state from before the last change.
func (s state) undone() state {
	next := s.clone()
	undo := s.record.Undo
	for _, name := range slices.Sorted(maps.Keys(undo.Variables)) {
		next.env = next.env.with(name, undo.Variables[name])
	}
	next.record.ownership = undo.ownership
	next.record.Undo = nil
	return next
}

// settled is the state once its rollout is over. A record with nothing in it goes.
func (s state) settled() state {
	next := s.clone()
	next.record.Undo = nil
	if len(next.record.Set) == 0 {
		next.record = nil
	}
	return next
}

// toJSON is for this package's own types, which always encode.
func toJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
