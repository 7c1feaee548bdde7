package cloudinit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

const (
	maxParts     = 1000
	maxMIMEDepth = 10
)

// part is one document of a MIME message, with no transfer encoding.
type part struct {
	header textproto.MIMEHeader
	body   []byte
}

func newPart(mediaType, filename, body string) part {
	return part{textproto.MIMEHeader{
		"Content-Type":        {mediaType + `; charset="utf-8"`},
		"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": filename})},
	}, []byte(body)}
}

func (p part) filename() string {
	_, parameters, _ := mime.ParseMediaType(p.header.Get("Content-Disposition"))
	return parameters["filename"]
}

// appending sets a merge type, so that a cloud-config part does not replace the lists of earlier parts.
func (p part) appending() part {
	if p.header.Get("Merge-Type")+p.header.Get("X-Merge-Type") == "" {
		p.header.Set("Merge-Type", appendToEarlierParts)
	}
	return p
}

func (r *partReader) readMIME(text string) []part {
	if strings.HasPrefix(text, "From ") { // Python's generators may write an mbox line first.
		_, text, _ = strings.Cut(text, "\n")
	}
	var leaves, parts []part
	message, err := mail.ReadMessage(strings.NewReader(text))
	if err == nil {
		err = collectLeaves(textproto.MIMEHeader(message.Header), message.Body, 0, &leaves)
	}
	if err != nil {
		// The library's own text would quote the offending line.
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "multipart: "), ":")
		r.fail("", "broken MIME message (%s)", reason).
			Advise("Begin each part with its boundary line, leave a blank line after its headers, and end with the closing boundary.")
		return nil
	}
	entries := 0
	for _, leaf := range leaves {
		declared, _, _ := mime.ParseMediaType(cmp.Or(leaf.header.Get("Content-Type"), "text/plain"))
		decoded, err := decode.Text(leaf.body)
		body, skipped := spec.Tidy(string(decoded))
		isOfUnknownForm := declared == "text/plain" && spec.MarkedForm(body) == ""
		if err != nil || !strings.HasPrefix(declared, "text/") || isOfUnknownForm {
			parts = append(parts, leaf) // Passed on unchecked: it is compressed, or for a part handler.
			continue
		}
		if name := spec.MisplacedOption(string(decoded)); name != "" && !strings.Contains(text, string(leaf.body)) {
			r.fail("", "an encoded part has a #harvester line for %s, but options are not read from encoded parts", name).
				Advise("Put that line before the message's first header.")
		}
		if declared != spec.ScriptForm {
			entries += decode.CountEntries(body)
		}
		if err := decode.CheckCount(entries); err != nil {
			r.fail("", "counting all its parts, the MIME message %v", err)
			return nil
		}
		parts = append(parts, r.readText(leaf.header, declared, body, skipped)...)
	}
	return parts
}

func collectLeaves(header textproto.MIMEHeader, body io.Reader, depth int, leaves *[]part) error {
	if depth > maxMIMEDepth || len(*leaves) >= maxParts {
		return fmt.Errorf("more than %d parts or %d levels", maxParts, maxMIMEDepth)
	}
	mediaType, parameters, err := mime.ParseMediaType(cmp.Or(header.Get("Content-Type"), "text/plain"))
	if err != nil {
		return errors.New("unreadable Content-Type")
	}
	if !strings.HasPrefix(mediaType, "multipart/") {
		switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
		case "base64":
			body = base64.NewDecoder(base64.StdEncoding, body)
		case "quoted-printable":
			body = quotedprintable.NewReader(body)
		}
		header.Del("Content-Transfer-Encoding")
		content, err := io.ReadAll(body)
		*leaves = append(*leaves, part{header, content})
		return err
	}
	reader := multipart.NewReader(body, parameters["boundary"])
	for {
		next, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a message that was cut short.
			return nil
		}
		if err == nil {
			err = collectLeaves(next.Header, next, depth+1, leaves)
		}
		if err != nil {
			return err
		}
	}
}

func encodeMultipart(parts []part) []byte {
	// The boundary is a hash of all parts, so no part can contain it.
	digest := sha256.New()
	for _, p := range parts {
		digest.Write(p.body)
	}
	boundary := fmt.Sprintf("part-%x", digest.Sum(nil)[:12])

	var message bytes.Buffer
	fmt.Fprintf(&message, "Content-Type: multipart/mixed; boundary=%q\nMIME-Version: 1.0\n\n", boundary)
	for _, p := range parts {
		header := maps.Clone(p.header)
		body := p.body
		// cloud-init's mail parser garbles anything but plain ASCII.
		if bytes.ContainsFunc(body, needsEncoding) {
			header.Set("Content-Transfer-Encoding", "base64")
			encoded := base64.StdEncoding.AppendEncode(nil, body)
			body = bytes.Join(slices.Collect(slices.Chunk(encoded, 76)), []byte("\n"))
		}
		// multipart.Writer would mix CRLF in, and YAML then shows the Secret as one escaped line.
		fmt.Fprintf(&message, "--%s\n", boundary)
		for _, name := range slices.Sorted(maps.Keys(header)) {
			fmt.Fprintf(&message, "%s: %s\n", name, header.Get(name))
		}
		fmt.Fprintf(&message, "\n%s\n", body)
	}
	fmt.Fprintf(&message, "--%s--\n", boundary)
	return message.Bytes()
}

func needsEncoding(c rune) bool {
	if c == '\n' || c == '\t' {
		return false
	}
	return c < ' ' || c > '~'
}
