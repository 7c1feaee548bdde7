package cli

import (
	"fmt"
	"io"
	"strings"
)

// progressBar draws only on a terminal.
type progressBar struct {
	output       io.Writer
	label, shown string
}

// show draws the bar. The total may be unknown, or may grow while a registry is asked which layers it lacks.
func (b *progressBar) show(done, total int64) {
	const width = 30
	switch {
	case total <= 0:
		b.draw(fmt.Sprintf("%s: %d MiB", b.label, done>>20))
	case done < total:
		filled := strings.Repeat("=", int(width*done/total))
		b.draw(fmt.Sprintf("%s [%-*s] %d of %d MiB", b.label, width, filled, done>>20, total>>20))
	default:
		b.clear()
	}
}

func (b *progressBar) clear() { b.draw("") }

func (b *progressBar) draw(line string) {
	if line != b.shown && isTerminal(b.output) {
		fmt.Fprint(b.output, "\r\x1b[K", line)
	}
	b.shown = line
}
