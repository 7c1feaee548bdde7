// Package savedas writes a document again as people save, paste and encode it. It is for tests.
package savedas

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	mathrand "math/rand/v2"
	"slices"
	"strings"

	textunicode "golang.org/x/text/encoding/unicode"
)

// Any returns text with a random mix of an indent, blank lines, Windows
// line ends, a byte-order mark, UTF-16 and base64. None changes what it means.
func Any(random *mathrand.Rand, text string) string {
	maybe := func() bool { return random.IntN(2) == 0 }
	if maybe() {
		indent := []string{"  ", "      ", "\t"}[random.IntN(3)]
		text = indent + strings.ReplaceAll(text, "\n", "\n"+indent)
	}
	if maybe() {
		text = "\n\n" + text
	}
	if maybe() {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	switch random.IntN(4) {
	case 0:
		text = "\ufeff" + text
	case 1:
		text, _ = textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().String(text)
		return Base64(text) // An argument cannot hold its zero bytes.
	}
	if maybe() {
		return Base64(text)
	}
	return text
}

// Base64 encodes text in lines, as the base64 command does.
func Base64(text string) string {
	var lines string
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(text)), 76) {
		lines += string(line) + "\n"
	}
	return lines
}

// Gzip compresses text, and encodes that as base64.
func Gzip(text string) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(text))
	_ = packer.Close()
	return Base64(packed.String())
}
