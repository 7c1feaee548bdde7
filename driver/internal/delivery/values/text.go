package values

import (
	"encoding/json"
	"slices"
	"strings"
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

// Options are the driver's, by name, as the text that their flags take.
type Options map[string]string

// takeOff are the options whose value off YAML reads as false.
var takeOff = []string{"guest-packages", "spread"}

// UnmarshalJSON also takes what YAML makes natural: a number, a list of words, and a map or a list of maps.
func (o *Options) UnmarshalJSON(data []byte) error {
	var written map[string]Text
	if err := json.Unmarshal(data, &written); err != nil {
		return err
	}
	*o = Options{}
	for name, value := range written {
		var words []string
		switch text := string(value); {
		case text == "":
		case text == "false" && slices.Contains(takeOff, name):
			(*o)[name] = "off"
		case json.Unmarshal([]byte(text), &words) == nil:
			(*o)[name] = strings.Join(words, ",")
		default:
			(*o)[name] = text
		}
	}
	return nil
}

// String is the form that site-defaults and cluster-defaults take.
func (o Options) String() string {
	if len(o) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(map[string]string(o)) // Text always encodes.
	return string(encoded)
}
