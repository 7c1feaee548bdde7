package spec

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDocumentBytes bounds any one option or file, after decompression.
const maxDocumentBytes = 16 << 20

var gzipMagic = []byte{0x1f, 0x8b}

// FromBase64 returns the bytes that value encodes, or value itself when it is not base64.
// JSON, PEM and YAML mappings all hold characters that base64 lacks.
func FromBase64(value string) []byte {
	compact := strings.Join(strings.Fields(strings.TrimPrefix(value, "\ufeff")), "")
	if decoded, err := base64.StdEncoding.DecodeString(compact); err == nil {
		return decoded
	}
	return []byte(value)
}

// DecodeText turns a file, as an editor saved it, into UTF-8 with no byte-order mark.
func DecodeText(saved []byte) ([]byte, error) {
	if len(saved) > maxDocumentBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", maxDocumentBytes>>20)
	}
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), saved)
	if err != nil || !utf8.Valid(decoded) {
		return nil, errors.New("is not UTF-8 text, or base64 of it: save it as UTF-8")
	}
	return decoded, nil
}

// DecodeUserData is DecodeText for data that may be compressed with gzip.
func DecodeUserData(saved []byte) ([]byte, error) {
	if bytes.HasPrefix(saved, gzipMagic) {
		unpacker, err := gzip.NewReader(bytes.NewReader(saved))
		if err == nil {
			saved, err = io.ReadAll(io.LimitReader(unpacker, maxDocumentBytes+1))
		}
		if err != nil {
			return nil, fmt.Errorf("is damaged gzip data: %w", err)
		}
	}
	return DecodeText(saved)
}

// Dedent removes the first line's indent if every line has it, as in a heredoc.
func Dedent(text string) string {
	lines := slices.Collect(strings.Lines(text))
	hasText := func(line string) bool { return strings.TrimSpace(line) != "" }
	first := slices.IndexFunc(lines, hasText)
	if first < 0 {
		return text
	}
	indent := strings.TrimSuffix(lines[first], strings.TrimLeft(lines[first], " \t"))
	for i, line := range lines {
		switch rest, indented := strings.CutPrefix(line, indent); {
		case indented:
			lines[i] = rest
		case hasText(line):
			return text
		default: // Such as the heredoc's closing indent, which YAML would refuse if it were a tab.
			lines[i] = strings.TrimLeft(line, " \t")
		}
	}
	return strings.Join(lines, "")
}

// document reads an option that is text or base64. It returns nil for a blank one.
func (r *reader) document(name string) []byte {
	return r.decode(name, func(saved []byte) ([]byte, error) {
		text, err := DecodeText(saved)
		return []byte(Dedent(string(text))), err
	})
}

func (r *reader) userData() []byte { return r.decode("user-data", DecodeUserData) }

func (r *reader) decode(name string, decoder func([]byte) ([]byte, error)) []byte {
	decoded, err := decoder(FromBase64(r.values[name]))
	if err != nil {
		r.invalid(name, "%v", err)
	}
	if len(bytes.TrimSpace(decoded)) == 0 {
		return nil
	}
	return decoded
}

// networkData is not decoded as text, because the guest gets its very bytes.
func (r *reader) networkData(s *Spec) []byte {
	data := FromBase64(r.values["network-data"])
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if s.HasRanges() {
		r.invalid("network-data", "cannot be combined with an address range, because the driver writes the network data for each machine's address").
			Advise("Remove one of the two.")
	}
	return data
}
