package bed

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
)

// Tool is the path of a program from scripts/install-tools.sh.
func (b *Bed) Tool(name string) string {
	return filepath.Join(b.Root, ".cache", "install", "bin", name)
}

// WriteFiles makes the folders that the files need.
func WriteFiles(dir string, files map[string][]byte, mode os.FileMode) error {
	for name, content := range files {
		file := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, mode)); err != nil {
			return err
		}
	}
	return nil
}

// DecodeFile reads a YAML file's first documents into objects.
func DecodeFile(name string, objects ...any) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := k8syaml.NewYAMLToJSONDecoder(file)
	for _, object := range objects {
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return fmt.Errorf("%s has too few documents", name)
		} else if err != nil {
			return err
		}
	}
	return nil
}
