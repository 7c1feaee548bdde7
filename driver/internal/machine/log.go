package machine

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Log prints each stage of a command once, with the time since the command began.
type Log struct {
	logger  *logrus.Logger
	printed sync.Map
	// lastLine is when one was printed, in Unix nanoseconds.
	lastLine atomic.Int64
}

// NewLog starts the clock.
func NewLog(output io.Writer) *Log {
	logger := logrus.New()
	logger.SetOutput(output)
	logger.SetFormatter(elapsedFormatter{time.Now()})
	log := &Log{logger: logger}
	log.lastLine.Store(time.Now().UnixNano())
	return log
}

// Stage tells what is happening.
func (l *Log) Stage(format string, args ...any) {
	l.once(logrus.InfoLevel, fmt.Sprintf(format, args...))
}

// Warn tells of problems that do not end the command.
func (l *Log) Warn(problems ...*problem.Problem) {
	for _, p := range problems {
		l.once(logrus.WarnLevel, p.Error())
	}
}

func (l *Log) once(level logrus.Level, line string) {
	if _, repeated := l.printed.LoadOrStore(line, true); !repeated {
		l.print(level, line)
	}
}

// Remind tells what is awaited, if nothing has been printed for a while.
func (l *Log) Remind(format string, args ...any) {
	const longestSilence = 30 * time.Second
	if time.Since(time.Unix(0, l.lastLine.Load())) >= longestSilence {
		l.print(logrus.InfoLevel, fmt.Sprintf(format, args...))
	}
}

func (l *Log) print(level logrus.Level, line string) {
	l.lastLine.Store(time.Now().UnixNano())
	l.logger.Log(level, line)
}

type elapsedFormatter struct{ began time.Time }

func (f elapsedFormatter) Format(entry *logrus.Entry) ([]byte, error) {
	label := ""
	if entry.Level == logrus.WarnLevel {
		label = "Warning: "
	}
	return fmt.Appendf(nil, "[%5.1fs] %s%s\n", entry.Time.Sub(f.began).Seconds(), label, entry.Message), nil
}
