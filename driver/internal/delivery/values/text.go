package values

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/trust"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Text is a value that YAML or Helm's --set may have made a number, such as the tag 1.
type Text string

// UnmarshalJSON takes a string as it is, and anything else as it is written.
func (t *Text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = Text(data)
	}
	return nil
}

// Certificates are CAs, as PEM or base64 of it.
type Certificates string

// UnmarshalJSON drops a private key, so that nothing stores or prints it.
func (c *Certificates) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*string)(c))
	if bytes.Contains(decode.Base64(string(*c)), []byte("PRIVATE KEY")) {
		*c = Certificates(cmp.Or(string(trust.Inline(string(*c))), "(a private key)"))
	}
	return err
}

// Options holds the driver's options by name, as the text that their flags take.
type Options map[string]string

// optionsWithOff are the options that accept "off", which YAML reads as false.
var optionsWithOff = []string{"guest-packages", "spread"}

// typedOptions hold a document in which numbers stay numbers. All other options are text.
var typedOptions = []string{"vm-patch", "routes", "vgpu-info"}

// UnmarshalJSON also accepts the natural YAML forms: a number, a list of words, a map or a list of maps.
// An empty value sets the option to nothing, while null does not set it.
func (o *Options) UnmarshalJSON(data []byte) error {
	var written map[string]*Text
	if err := json.Unmarshal(data, &written); err != nil {
		return err
	}
	*o = Options{}
	for name, value := range written {
		if value != nil {
			(*o)[name] = cmp.Or(optionText(name, []byte(*value)), spec.Nothing)
		}
	}
	return nil
}

func optionText(name string, written []byte) string {
	var (
		words []Text
		pairs map[string]Text
	)
	switch {
	case string(written) == "false" && slices.Contains(optionsWithOff, name):
		return "off"
	case slices.Contains(typedOptions, name) && string(written) != "[]":
		return string(written)
	case json.Unmarshal(written, &words) == nil:
		return Join(words, ",")
	case json.Unmarshal(written, &pairs) == nil:
		encoded, _ := json.Marshal(pairs) // Text always encodes.
		return string(encoded)
	default:
		return string(written)
	}
}

// Join is strings.Join for texts.
func Join(words []Text, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}

// String is the form that site-defaults and cluster-defaults take.
func (o Options) String() string {
	if len(o) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(map[string]string(o)) // Text always encodes.
	return string(encoded)
}
