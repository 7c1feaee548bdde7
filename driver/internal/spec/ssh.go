package spec

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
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
		r.invalid("ssh-user", "%q is not a valid Linux user name", s.User)
	}
	if strings.ContainsAny(s.Password, "\r\n\x00") {
		r.invalid("ssh-password", "holds a line break, which is not allowed in a Linux password")
	}
	if name := r.text("key-pair-name"); name != "" {
		s.KeyPair = r.ref("key-pair-name", name, namespace, validation.IsDNS1123Subdomain)
		r.needs("key-pair-name", true, "ssh-private-key-path", s.PrivateKeyPath != "")
	}
	return s
}

// commaBeforeKey splits a list without splitting a key's options or comment.
var commaBeforeKey = regexp.MustCompile(`,\s*((?:sk-)?(?:ssh|ecdsa)-\S+ AAAA)`)

// keyOption matches the options that sshd accepts before a key. sshd skips a line that has any other word there.
var keyOption = regexp.MustCompile(`(?i)^(` +
	`(no-)?(agent-forwarding|port-forwarding|pty|user-rc|x11-forwarding|touch-required)|` +
	`restrict|cert-authority|verify-required|` +
	`(command|environment|expiry-time|from|permitlisten|permitopen|principals|tunnel)=".*")$`)

const maxKeys = 2000

func (r *reader) authorizedKeys() (keys []string) {
	const option = "ssh-authorized-keys"
	text := strings.TrimSpace(string(r.document(option)))
	var entries []string
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "- ") {
		list, err := decode.YAMLToJSON([]byte(text), maxYAMLOptionBytes)
		if !r.failed(option, err) {
			r.decodeJSON(option, list, &entries)
		}
	} else {
		entries = []string{commaBeforeKey.ReplaceAllString(text, "\n$1")}
	}
	for line := range strings.Lines(strings.Join(entries, "\n")) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || strings.HasPrefix(line, "#"):
			continue
		case len(keys) == maxKeys:
			r.invalid(option, "has more than the limit of %d keys", maxKeys)
			return nil
		case !isOneKey(line):
			// The message does not quote the entry, which may be a private key pasted by mistake.
			r.invalid(option, "entry %d is not a single public key such as \"ssh-ed25519 AAAA...\"", len(keys)+1).
				Advise("Put a comma or a line break between two keys.")
			return nil
		}
		keys = append(keys, line)
	}
	return keys
}

func isOneKey(line string) bool {
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	isUnknown := func(option string) bool { return !keyOption.MatchString(option) }
	if err != nil || !slices.Contains(strings.Fields(line), key.Type()) {
		return false
	}
	mayHaveSecondKey := strings.Contains(comment, " AAAA") || strings.Contains(line, "\r")
	return !mayHaveSecondKey && !slices.ContainsFunc(options, isUnknown)
}

// Login is the part of a machine's identity that its guest receives.
type Login struct {
	MachineID string
	// PublicKey is a line of authorized_keys.
	PublicKey string
}
