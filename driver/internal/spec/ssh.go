package spec

import (
	"math"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"
	"k8s.io/apimachinery/pkg/util/validation"
)

func (r *reader) ssh(namespace string) SSH {
	s := SSH{
		User:           r.text("ssh-user"),
		Port:           r.integer("ssh-port", 1, math.MaxUint16),
		Password:       r.values["ssh-password"],
		PrivateKeyPath: r.text("ssh-private-key-path"),
		AuthorizedKeys: r.authorizedKeys(),
	}
	breaksPasswdFile := func(c rune) bool { return c == ':' || c == '/' || unicode.IsSpace(c) || unicode.IsControl(c) }
	if s.User == "" || strings.HasPrefix(s.User, "-") || strings.ContainsFunc(s.User, breaksPasswdFile) {
		r.invalid("ssh-user", "%q cannot be a Linux user's name", s.User)
	}
	if strings.ContainsAny(s.Password, "\r\n\x00") {
		r.invalid("ssh-password", "holds a line break, which no Linux password can")
	}
	if name := r.text("key-pair-name"); name != "" {
		s.KeyPair = r.ref("key-pair-name", name, namespace, validation.IsDNS1123Subdomain)
		r.needs("key-pair-name", true, "ssh-private-key-path", s.PrivateKeyPath != "")
	}
	return s
}

// commaBeforeKey splits a list without splitting a key's options or comment.
var commaBeforeKey = regexp.MustCompile(`,\s*((?:sk-)?(?:ssh|ecdsa)-\S+ AAAA)`)

func (r *reader) authorizedKeys() []string {
	var keys []string
	for line := range strings.Lines(commaBeforeKey.ReplaceAllString(string(r.document("ssh-authorized-keys")),
		"\n$1")) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err != nil {
			// Not quoted: it may be a private key, pasted by mistake.
			r.invalid("ssh-authorized-keys", "entry %d is not a public key such as \"ssh-ed25519 AAAA...\"",
				len(keys)+1)
			return nil
		}
		keys = append(keys, line)
	}
	return keys
}

// Login is what the guest gets of one machine's identity.
type Login struct {
	MachineID string
	// PublicKey is a line of authorized_keys.
	PublicKey string
}
