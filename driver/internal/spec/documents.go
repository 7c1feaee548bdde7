package spec

import (
	"bytes"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
)

// document reads an option that is text or base64. It returns nil for a blank one.
func (r *reader) document(name string) []byte {
	return r.decode(name, func(saved []byte) ([]byte, error) {
		text, err := decode.Text(saved)
		return []byte(decode.Dedent(string(withLineFeeds(text)))), err
	})
}

func (r *reader) decode(name string, decoder func([]byte) ([]byte, error)) []byte {
	decoded, err := decoder(decode.Document(r.values[name]))
	if r.failed(name, err) || len(bytes.TrimSpace(decoded)) == 0 {
		return nil
	}
	return decoded
}

// withLineFeeds converts a text whose lines end in CR alone. A guest would not recognise the first line of such a text.
func withLineFeeds(text []byte) []byte {
	if first, _, _ := bytes.Cut(text, []byte("\n")); !bytes.Contains(bytes.TrimRight(first, "\r"), []byte("\r")) {
		return text
	}
	return []byte(lineEnds.Replace(string(text)))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// networkData does not convert the option's text, because the guest must get exactly the bytes that the user gave.
func (r *reader) networkData(s *Spec) []byte {
	data := decode.Document(r.values["network-data"])
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if name := MisplacedOption(string(data)); name != "" {
		r.invalid("network-data", "has a #harvester line for %s, but only user data can set options", name).
			Advise(syntaxAdvice, name)
	}
	if s.HasRanges() {
		r.invalid("network-data", "cannot be combined with an address range, because the driver writes the network data for each machine's address").
			Advise("Remove one of the two.")
	} else if s.ConfiguresNetwork() {
		r.ignored("mtu", "is ignored, because --harvester-network-data is given").
			Advise("Set the MTU in the network data.")
		for i := range s.NICs {
			s.NICs[i].MTU = 0
		}
	}
	return data
}
