// Package debuglog logs each request and each decision, once it is enabled.
// Callers pass names and reasons, and never a credential, user data, a header, a query or a body.
package debuglog

import (
	"io"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/sirupsen/logrus"
)

// The environment variables that enable the log. rancher-machine's --debug sets MachineVariable.
const (
	MachineVariable = "MACHINE_DEBUG"
	DriverVariable  = "HARVESTER_DEBUG"
)

// logger is separate from logrus's standard logger, to which libraries may write anything.
var logger = logrus.New()

// Fields are the details of one line.
type Fields = logrus.Fields

// AskedBy reports whether a variable is set to true.
func AskedBy(variable string) bool {
	asked, _ := strconv.ParseBool(os.Getenv(variable))
	return asked
}

// Enable starts the log.
func Enable(output io.Writer) {
	logger.SetOutput(output)
	logger.SetFormatter(&logrus.TextFormatter{DisableColors: true, TimestampFormat: "15:04:05.000"})
	logger.SetLevel(logrus.DebugLevel)
}

// Decision logs what was decided, and why.
func Decision(what, reason string, fields Fields) {
	logger.WithFields(fields).WithField("reason", reason).Debug(what)
}

// Transport logs each request that it passes on, with the time until the answer's headers.
type Transport struct{ Next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	response, err := t.Next.RoundTrip(request)

	fields := Fields{
		"method": request.Method,
		"host":   request.URL.Host,
		"path":   request.URL.Path,
		"status": "none",
		"took":   time.Since(began).Round(time.Millisecond),
	}
	if err == nil {
		fields["status"] = response.StatusCode
	}
	if request.URL.Query().Has("watch") {
		fields["watch"] = true
	}
	logger.WithFields(fields).Debug("request")
	return response, err
}

// CloseIdleConnections passes on the call of http.Client.
func (t Transport) CloseIdleConnections() { (&http.Client{Transport: t.Next}).CloseIdleConnections() }
