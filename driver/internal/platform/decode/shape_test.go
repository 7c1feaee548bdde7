package decode

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestTheLimitsOfADocumentAreExact(t *testing.T) {
	nested := func(levels int) []byte { return []byte(strings.Repeat("[", levels) + strings.Repeat("]", levels)) }
	assert.NoError(t, CheckYAML(nested(maxDepth), MaxBytes))
	assert.ErrorIs(t, CheckYAML(nested(maxDepth+1), MaxBytes), errTooDeep)
	assert.ErrorIs(t, CheckYAML(nested(20_000), MaxBytes), errTooDeep)
	assert.ErrorIs(t, CheckYAML([]byte("&a [*a]"), MaxBytes), errTooDeep)

	assert.NoError(t, CheckJSON(nested(maxDepth)))
	assert.ErrorIs(t, CheckJSON(nested(maxDepth+1)), errTooDeep)

	assert.NoError(t, CheckEntries(strings.Repeat("- a\n", maxEntries)))
	assert.Error(t, CheckEntries(strings.Repeat("- a\n", maxEntries+1)))

	laughs := "a0: &a0 ['']\n"
	for i := range 30 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	assert.ErrorContains(t, CheckYAML([]byte(laughs), MaxBytes), "once its aliases are expanded")
}

func countNodes(node *yaml.Node) int {
	count := 1
	for _, child := range node.Content {
		count += countNodes(child)
	}
	return count
}

// The limit on entries bounds a parser's memory only if no text makes many nodes from few marks.
func FuzzCountEntries(f *testing.F) {
	for _, seed := range []string{
		"a: b", "{a,b,c}", `[{"a":1},b: c]`, "- - - -", "? ? a", "a:\u0085b:\u2028c:", "[a:b:c,?a]", "[?,?,:]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var document yaml.Node
		if utf8.ValidString(text) && yaml.Unmarshal([]byte(text), &document) == nil {
			require.LessOrEqual(t, countNodes(&document), 2+3*CountEntries(text))
		}
	})
}
