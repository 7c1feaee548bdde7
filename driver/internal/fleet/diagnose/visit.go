package diagnose

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/parallel"
)

//go:embed probe.sh
var probeScript string

const (
	dialTimeout  = 15 * time.Second
	probeTimeout = 90 * time.Second
	maxProbeSize = 2 << 20
)

// visit is what the probe printed in a guest, some time between began and ended, or why it could not.
type visit struct {
	sections
	began, ended time.Time
	err          error
}

func newVisit(probe func() (output string, _ error)) *visit {
	began := time.Now()
	output, err := probe()
	return &visit{parseProbe(output), began, time.Now(), err}
}

// visit looks inside guests. saved returns how to log in to one.
func (s *snapshot) visit(
	ctx context.Context, request Request, guests []*machine, saved func(name string) (login, error),
) {
	isAmbiguous := request.Address != "" && len(guests) > 1
	if isAmbiguous || len(s.machines) == 0 {
		s.reads[visitCheck].Skip("give the NAME of the machine")
		return
	}
	const atOnce = 16
	parallel.Each(guests, atOnce, func(_ int, m *machine) {
		m.visit = newVisit(func() (string, error) {
			if request.probe != nil {
				return request.probe(m.name)
			}
			l, err := saved(m.name)
			if err != nil {
				return "", err
			}
			return probe(ctx, l.completed(request, m), "")
		})
	})
}

// unreachable is the error of a probe that has got no connection.
type unreachable struct{ error }

// probe runs the script, with the shell's variables before it.
func probe(ctx context.Context, l login, variables string) (string, error) {
	if l.IPAddress == "" {
		return "", errors.New("its address is not known; give --ssh-address")
	}
	signer, err := ssh.ParsePrivateKey(l.key)
	if err != nil {
		return "", fmt.Errorf("its key is not usable: %w", err)
	}
	address := net.JoinHostPort(l.IPAddress, strconv.Itoa(l.SSHPort))
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	connection, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return "", unreachable{err}
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })

	// Nobody has recorded the host key, which the guest made at its first boot. Nothing secret is sent.
	config := &ssh.ClientConfig{
		User:            l.SSHUser,
		Auth:            []ssh.AuthMethod{ssh.PublicKeys(signer)},
		HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	}
	secured, channels, requests, err := ssh.NewClientConn(connection, address, config)
	if err != nil {
		return "", fmt.Errorf("%s@%s: %w; check --harvester-ssh-user", l.SSHUser, address, err)
	}
	session, err := ssh.NewClient(secured, channels, requests).NewSession()
	if err != nil {
		return "", err
	}
	session.Stdin = strings.NewReader(variables + cloudinit.PackagesScript + probeScript)
	stdout, err := session.StdoutPipe()
	if err == nil {
		err = session.Start(`sh -c 'if [ "$(id -u)" = 0 ]; then exec sh -s; else exec sudo -n sh -s; fi' 2>&1`)
	}
	if err != nil {
		return "", err
	}
	output, _ := io.ReadAll(io.LimitReader(stdout, maxProbeSize))
	if !parseProbe(string(output)).has("end") {
		first, _, _ := strings.Cut(string(output), "\n")
		return "", fmt.Errorf("the checks need root or sudo with no password, and did not finish as %s: %.100s",
			l.SSHUser, quote(first))
	}
	return string(output), nil
}

// sections is the probe's output by heading. A heading is absent when the guest lacks the tool for it.
type sections map[string]string

func parseProbe(output string) sections {
	found := sections{}
	for _, section := range strings.Split("\n"+output, "\n@@ ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		found[heading] = strings.TrimSpace(body)
	}
	return found
}
