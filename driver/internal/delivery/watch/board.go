package watch

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// cause identifies a fault by its pool and not by its machine, since Rancher replaces a failed machine at once.
type cause struct {
	code problem.Code
	// pool is empty for a fault of the whole cluster.
	pool string
}

func (c cause) String() string {
	if c.pool == "" {
		return string(c.code)
	}
	return string(c.code) + " in pool " + c.pool
}

// causes maps each cause to the line that describes it. A line begins with its cause and a colon.
type causes map[cause]string

func (c causes) sorted() []cause {
	return slices.SortedFunc(maps.Keys(c), func(a, b cause) int { return cmp.Compare(a.String(), b.String()) })
}

// looksToConfirm is how many looks in a row must agree on a change. Rancher's objects pass through errors that the
// next reconcile ends, and a look does not read all objects at one moment.
const looksToConfirm = 3

// board tracks one cluster's causes across looks.
type board struct {
	cluster types.UID
	// standing are the confirmed causes. logged are the causes that the Provisioning Log shows.
	standing, logged causes
	// disagreements counts the looks in a row that have shown a new cause, or missed a standing one.
	disagreements map[cause]int
	// gapsWhenSeen is how many reads had failed when each standing cause was last seen.
	gapsWhenSeen map[cause]int
}

// lineSeparator separates the lines in the condition's message, which is all that the watcher stores.
const lineSeparator = " | "

var lineStart = regexp.MustCompile(`^([A-Za-z]+)(?: in pool (\S+))?: `)

// newBoard restores the causes from the condition that an earlier run has written.
func newBoard(c *rancher.Cluster) *board {
	b := &board{cluster: c.UID, standing: causes{}}
	for line := range strings.SplitSeq(c.Problems, lineSeparator) {
		if match := lineStart.FindStringSubmatch(line); match != nil && problem.Code(match[1]).IsKnown() {
			b.standing[cause{problem.Code(match[1]), plainName(match[2])}] = line
		}
	}
	b.logged = maps.Clone(b.standing)
	return b
}

// sighting is what one look has seen of a cluster.
type sighting struct {
	causes causes
	// gaps is how many of its reads have failed.
	gaps int
	// removing has the pools with a remove job that still runs, and that may yet fail as the last one did.
	removing map[string]bool
}

func (b *board) update(s sighting) {
	seen := s.causes
	// PoolFailing says that the failed jobs' output is gone, as after a restart. The pool's known cause still holds.
	explained := map[cause]bool{}
	for c, line := range b.standing {
		if vague := (cause{problem.PoolFailing, c.pool}); c != vague && seen[vague] != "" {
			seen[c], explained[vague] = line, true
		}
	}
	maps.DeleteFunc(seen, func(c cause, _ string) bool { return explained[c] && b.standing[c] == "" })

	disagreements, gapsWhenSeen := map[cause]int{}, map[cause]int{}
	confirms := func(c cause) bool {
		if count := b.disagreements[c] + 1; count < looksToConfirm {
			disagreements[c] = count
			return false
		}
		return true
	}
	for c := range b.standing {
		gapsWhenSeen[c] = b.gapsWhenSeen[c]
		// A look that has read less than the one that saw the cause does not show that it has cleared.
		isConclusive := s.gaps <= b.gapsWhenSeen[c] && !s.removing[c.pool]
		if seen[c] == "" && isConclusive && confirms(c) {
			delete(b.standing, c)
		}
	}
	for c, line := range seen {
		gapsWhenSeen[c] = s.gaps
		if b.standing[c] == "" && confirms(c) {
			b.standing[c] = line
		}
	}
	b.disagreements, b.gapsWhenSeen = disagreements, gapsWhenSeen
}

// notices returns the changes that are not yet in the Provisioning Log.
func (b *board) notices() (notices []rancher.Notice) {
	for _, c := range b.logged.sorted() {
		if b.standing[c] == "" {
			notices = append(notices, rancher.Notice{Code: c.code, Text: c.String() + " is no longer seen."})
		}
	}
	for _, c := range b.standing.sorted() {
		if b.logged[c] == "" {
			notices = append(notices, rancher.Notice{Code: c.code, Text: b.standing[c], IsFault: true})
		}
	}
	return notices
}

// condition has no message while no cause stands.
func (b *board) condition() (reason problem.Code, message string) {
	var lines []string
	for _, c := range b.standing.sorted() {
		reason, lines = cmp.Or(reason, c.code), append(lines, b.standing[c])
	}
	return reason, strings.Join(lines, lineSeparator)
}
