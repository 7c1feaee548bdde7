package bed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// cannedAnswers are what "rancher-machine start" asks a guest over SSH, and must hear.
var cannedAnswers = map[string]string{
	"os-release": "ID=debian\nVERSION_ID=\"12\"\n",
	"netstat":    "LISTEN 0 128 *:2376 *:*\n",
}

// ServeSSH stands in for the SSH server of the project's simulated guests, until ctx ends.
// It admits the keys that their cloud-init data holds, runs nothing, and returns its loopback port.
func (p *Project) ServeSSH(ctx context.Context) int {
	config := &ssh.ServerConfig{}
	config.PublicKeyCallback = func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		var secrets corev1.SecretList
		err := p.Admin.List(ctx, &secrets, client.InNamespace(p.Namespace))
		for _, secret := range secrets.Items {
			if bytes.Contains(secret.Data["userdata"], bytes.TrimSpace(ssh.MarshalAuthorizedKey(key))) {
				return &ssh.Permissions{}, nil
			}
		}
		return nil, cmp.Or(err, errors.New("unknown key"))
	}
	config.AddHostKey(must(ssh.NewSignerFromKey(p.CA.Issue("guest").PrivateKey)))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go serveSessions(connection, config)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func serveSessions(connection net.Conn, config *ssh.ServerConfig) {
	defer connection.Close()
	_, sessions, others, err := ssh.NewServerConn(connection, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(others)
	for offered := range sessions {
		session, requests, err := offered.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			_ = request.Reply(true, nil)
			if request.Type != "exec" {
				continue
			}
			for question, answer := range cannedAnswers {
				if bytes.Contains(request.Payload, []byte(question)) {
					_, _ = io.WriteString(session, answer)
				}
			}
			_, _ = session.SendRequest("exit-status", false, make([]byte, 4))
			_ = session.Close()
		}
	}
}
