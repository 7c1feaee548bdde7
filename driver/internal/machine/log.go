package machine

import (
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Log prints each stage of a command once, with the time since the command began.
type Log struct {
	logger  *log.Logger
	began   time.Time
	printed sync.Map
	// lastLine is the time from began until the last line was printed.
	lastLine atomic.Int64
}

// NewLog starts the clock.
func NewLog(output io.Writer) *Log { return &Log{logger: log.New(output, "", 0), began: time.Now()} }

// Stage prints what is happening.
func (l *Log) Stage(format string, args ...any) {
	l.once(fmt.Sprintf(format, args...))
}

// Warn prints problems that do not end the command.
func (l *Log) Warn(problems ...*problem.Problem) {
	for _, p := range problems {
		l.once("Warning: " + p.Error())
	}
}

func (l *Log) once(line string) {
	if _, repeated := l.printed.LoadOrStore(line, true); !repeated {
		l.print(line)
	}
}

// Remind prints what the command is waiting for, if nothing has been printed for a while.
func (l *Log) Remind(format string, args ...any) {
	const longestSilence = 30 * time.Second
	if time.Since(l.began)-time.Duration(l.lastLine.Load()) >= longestSilence {
		l.print(fmt.Sprintf(format, args...))
	}
}

func (l *Log) print(line string) {
	elapsed := time.Since(l.began)
	l.lastLine.Store(int64(elapsed))
	l.logger.Printf("[%5.1fs] %s", elapsed.Seconds(), line)
}
