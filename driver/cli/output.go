package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"unicode/utf8"
)

// output remembers a failed write, so that commands need not check each one.
// After a signal it drops all writes, because a command would blame the servers for the cancelled requests.
type output struct {
	to      io.Writer
	until   context.Context
	failure atomic.Pointer[error]
}

func (o *output) Write(text []byte) (int, error) {
	if err := o.until.Err(); err != nil {
		return 0, err
	}
	if _, err := o.to.Write(controls.ReplaceAllFunc(text, o.spellOut)); err != nil {
		o.failure.CompareAndSwap(nil, &err)
		return 0, err
	}
	return len(text), nil
}

// controls matches our own colours and progress bar, and any other control character but a tab or a line feed.
var controls = regexp.MustCompile(`\x1b\[(0|3[123]|90)m|\r\x1b\[K|[^\P{Cc}\t\n]`)

// spellOut escapes a control character as JSON does, so that a name from a server cannot control the terminal.
func (o *output) spellOut(match []byte) []byte {
	first, size := utf8.DecodeRune(match)
	if size < len(match) && isTerminal(o.to) {
		return match
	}
	return fmt.Appendf(nil, `\u%04x%s`, first, controls.ReplaceAllFunc(match[size:], o.spellOut))
}
