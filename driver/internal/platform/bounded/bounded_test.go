package bounded

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLimitIsExact(t *testing.T) {
	for size := range 8 {
		for _, source := range []io.Reader{
			strings.NewReader(strings.Repeat("a", size)),
			iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(strings.Repeat("a", size)))),
		} {
			content, err := ReadAll(source, 5)
			assert.Equal(t, size <= 5, len(content) == size, size)
			assert.Equal(t, size > 5, errors.As(err, &TooLargeError{}), size)
		}
	}
}

func TestErrorsLeaveThePathOut(t *testing.T) {
	_, err := ReadFile("token: s3cr3t", 5)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NotContains(t, err.Error(), "s3cr3t")
}
