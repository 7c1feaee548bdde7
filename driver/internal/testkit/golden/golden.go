// Package golden compares what a test got with a file that is kept. UPDATE=1 writes the file first.
package golden

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Equal fails the test unless the file holds exactly what it got.
func Equal(t *testing.T, file, got string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
	}
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, string(kept), got, "if %s is meant to change, run: make docs", file)
}
