package install

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher"
)

// stored is the state as a later run would read it.
func stored(t *testing.T, s state) (read state) {
	require.NoError(t, json.Unmarshal([]byte(toJSON(s.env)), &read.env))
	if s.record != nil {
		var err error
		read.record, err = readRecord(toJSON(s.record))
		require.NoError(t, err)
	}
	return read
}

func parseEnv(t *testing.T, text string) (s state) {
	require.NoError(t, json.Unmarshal([]byte(text), &s.env))
	return s
}

const adminsEnv = `[{"name":"A","value":"shadowed"},{"name":"B","valueFrom":{"laterKeyRef":{` +
	`"key":"k"}}},{"name":"A","value":"$(B)"},{"name":"Z"}]`

func TestAnyRunOfInstallsCanBeUndoneAndUninstalled(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"A", "B", "C", "D", "Z"}
	values := []string{"", "", "x", "$(B)", "$$"}
	for range 500 {
		s := parseEnv(t, adminsEnv)
		for range 1 + random.IntN(5) {
			wanted := map[string]string{}
			for range random.IntN(4) {
				wanted[names[random.IntN(len(names))]] = values[random.IntN(len(values))]
			}
			next := stored(t, s.with(wanted).undoableTo(s, 1))
			for name, value := range wanted {
				require.True(t, next.env.holds(name, value), "%s in %s", name, toJSON(next.env))
			}
			require.Empty(t, next.differences(next.with(wanted)), "a second run changes nothing")
			require.Empty(t, next.undone().differences(s))
			require.Equal(t, toJSON(s.settled().record), toJSON(next.undone().settled().record))
			s = stored(t, next.settled())
		}
		last := s.uninstalled().settled()
		require.Equal(t, adminsEnv, toJSON(last.env))
		require.Nil(t, last.record)
	}
}

func TestAVariableThatSomeoneHasChangedIsTheirs(t *testing.T) {
	s := parseEnv(t, adminsEnv).with(map[string]string{"A": "ours", "C": "ours"})
	assert.Equal(t, []string{"B"}, s.taken(map[string]string{"A": "new", "B": "", "C": "new", "Z": ""}))

	edited := newVariable("A", "from a later helm upgrade")
	s.env = s.env.with("A", &edited)
	assert.Equal(t, []string{"A"}, s.taken(map[string]string{"A": "ours"}))
	assert.Equal(t, edited.Value, s.uninstalled().env.value("A"))
	assert.Nil(t, s.uninstalled().env.find("C"))
}

func TestARecordOfALaterReleaseIsRefused(t *testing.T) {
	_, err := readRecord(`{"format":2}`)
	assert.ErrorContains(t, err, "InvalidState")
}

func TestTheWhitelistKeepsTheAdminsNames(t *testing.T) {
	apply := func(w whitelist, needed ...string) whitelist {
		value, recorded := w.adding(needed)
		w.Value = value
		w.Annotations = nil
		if recorded != nil {
			w.Annotations = map[string]string{recordAnnotation: toJSON(recorded)}
		}
		return w
	}
	for before, after := range map[string]string{"": "P,Q,X,Y", " P , X ": "P,X,Y"} {
		original := whitelist{rancher.Setting{Value: before, Default: "P,Q"}}
		installed := apply(apply(original, "Y"), "Y", "X")
		assert.Equal(t, after, installed.Value)
		assert.Equal(t, original, apply(installed))

		installed.Value += ",LATER"
		assert.Contains(t, apply(installed).Value, "LATER")
		assert.NotContains(t, apply(installed).Value, "Y")
	}
}

func FuzzReadRecord(f *testing.F) {
	f.Add(`{"format":1,"set":{"A":"1"},"replaced":{"A":{"name":"A","value":"x"}},"undo":{"generation":2,"variables":{` +
		`"A":null}}}`)
	f.Fuzz(func(t *testing.T, annotation string) {
		read, err := readRecord(annotation)
		if read == nil || err != nil {
			return
		}
		admins := environment{newVariable("THE_ADMINS_OWN", "kept")}
		assert.Equal(t, admins, state{env: admins, record: read}.uninstalled().env)
		_, err = readRecord(toJSON(read))
		assert.NoError(t, err)
	})
}
