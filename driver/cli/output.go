package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"unicode/utf8"
)

// output remembers a write that has failed, so that no command need check its own. It takes nothing after a signal,
// when a command would blame the servers whose requests were cancelled.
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

// controls are our own colours and progress bar, and else each control character but a tab or a line feed.
var controls = regexp.MustCompile(`\x1b\[(0|3[123]|90)m|\r\x1b\[K|[^\P{Cc}\t\n]`)

// spellOut keeps a name from a server from steering the terminal. It writes what JSON would.
func (o *output) spellOut(match []byte) []byte {
	first, size := utf8.DecodeRune(match)
	if size < len(match) && isTerminal(o.to) {
		return match
	}
	return fmt.Appendf(nil, `\u%04x%s`, first, controls.ReplaceAllFunc(match[size:], o.spellOut))
}
