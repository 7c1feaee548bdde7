// Package decode turns text, as people and their tools save it, into plain UTF-8. It does no I/O.
package decode

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes bounds any one option or file, after decompression.
const MaxBytes = 16 << 20

// maxLines limits the lines of an option or file, since each line costs time however short it is.
const maxLines = 500_000

// IsGzip reports whether data begins with gzip's magic number.
func IsGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

// Base64 returns the bytes that value encodes, or value itself when it is not base64.
// JSON, PEM and YAML mappings all hold characters that base64 lacks.
func Base64(value string) []byte {
	var compact strings.Builder
	for word := range strings.FieldsSeq(strings.TrimPrefix(value, "\ufeff")) {
		compact.WriteString(word)
	}
	if decoded, err := base64.StdEncoding.DecodeString(compact.String()); err == nil {
		return decoded
	}
	return []byte(value)
}

// Document is Base64 for an option that holds text.
// It leaves a word such as "null", which is valid base64 but does not decode to text.
func Document(value string) []byte {
	decoded := Base64(value)
	// Text in another encoding is decoded, so that the refusal can name the cause.
	if !utf8.Valid(decoded) && !IsGzip(decoded) && !bytes.ContainsAny(decoded, "\n\x00 ") {
		return []byte(value)
	}
	return decoded
}

// Text turns a file, as an editor saved it, into UTF-8 with no byte-order mark.
func Text(saved []byte) ([]byte, error) {
	if len(saved) > MaxBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", MaxBytes>>20)
	}
	decoded, err := UTF8(saved)
	if err != nil {
		return nil, err
	}
	if bytes.Count(decoded, []byte("\n")) > maxLines {
		return nil, fmt.Errorf("has more than %d lines", maxLines)
	}
	return decoded, nil
}

// UTF8 is Text with no limit.
func UTF8(saved []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), saved)
	if err != nil || !utf8.Valid(decoded) {
		return nil, errors.New("is not UTF-8 text, or base64 of it: save it as UTF-8")
	}
	return decoded, nil
}

// UserData is Text for data that may be compressed with gzip.
func UserData(saved []byte) ([]byte, error) {
	if IsGzip(saved) {
		unpacker, err := gzip.NewReader(bytes.NewReader(saved))
		if err == nil {
			saved, err = io.ReadAll(io.LimitReader(unpacker, MaxBytes+1))
		}
		if err != nil {
			return nil, fmt.Errorf("is damaged gzip data: %w", err)
		}
	}
	return Text(saved)
}

// Dedent removes the first line's indent if every line has it, as in a heredoc.
func Dedent(text string) string {
	hasText := func(line string) bool { return strings.TrimSpace(line) != "" }
	indent := ""
	for line := range strings.Lines(text) {
		if hasText(line) {
			indent = strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
			break
		}
	}
	if indent == "" {
		return text
	}

	var dedented strings.Builder
	for line := range strings.Lines(text) {
		switch rest, indented := strings.CutPrefix(line, indent); {
		case indented:
			dedented.WriteString(rest)
		case hasText(line):
			return text
		default: // Such as the heredoc's closing indent, which YAML would refuse if it were a tab.
			dedented.WriteString(strings.TrimLeft(line, " \t"))
		}
	}
	return dedented.String()
}
