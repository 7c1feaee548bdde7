package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

const repository = "../.."

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md"} {
		files, _ := filepath.Glob(filepath.Join(repository, pattern))
		require.NotEmpty(t, files)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			pages[file] = string(text)
		}
	}
	return pages
}

var (
	codeBlock   = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	inlineCode  = regexp.MustCompile("`([^`\n]+)`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchorsOf returns those that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	follow := func(from, target string) {
		file, anchor, _ := strings.Cut(target, "#")
		to := filepath.Join(filepath.Dir(from), file)
		if file == "" {
			to = from
		}
		_, err := os.Stat(to)
		assert.NoError(t, err, "in %s", from)
		assert.True(t, anchor == "" || slices.Contains(anchorsOf(pages[to]), anchor), "%s links to %s", from, target)
	}
	index := filepath.Join(repository, "docs", "README.md")
	for file, text := range pages {
		prose := inlineCode.ReplaceAllString(codeBlock.ReplaceAllString(text, ""), "code")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if !strings.Contains(match[1], "://") {
				follow(file, match[1])
			}
		}
		if inDocs, isPage := strings.CutPrefix(file, filepath.Dir(index)+"/"); isPage && file != index {
			assert.Contains(t, pages[index], "("+inDocs+")", "the index lacks a page")
		}
	}
	for _, group := range problem.Catalogue {
		for _, entry := range group.Entries {
			follow(index, strings.TrimPrefix(entry.Code.Link(), problem.Manual))
		}
	}
}

var (
	// commandLine ends at a pipe, a redirection or a comment.
	commandLine = regexp.MustCompile(`(?m)(?:^ *(?:\$ )?|\| )docker-machine-driver-harvester ((?:'[^']*'|[^|>#\n])*)`)
	shellWord   = regexp.MustCompile(`'[^']*'|\S+`)
	longFlag    = regexp.MustCompile(`(?:^| )--([a-z][a-z-]*[a-z])`)
)

func TestTheProgramAcceptsEachCommandLineOfTheManual(t *testing.T) {
	lines := 0
	for file, text := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
			for _, line := range commandLine.FindAllStringSubmatch(block[2], -1) {
				lines++
				command, rest, err := newRoot().Find(shellWord.FindAllString(line[1], -1))
				if assert.NoError(t, err, "%s: %s", file, line[1]) {
					assert.NoError(t, command.ParseFlags(rest), "%s: %s", file, line[1])
					assert.NoError(t, command.ValidateArgs(command.Flags().Args()), "%s: %s", file, line[1])
				}
			}
		}
	}
	assert.Greater(t, lines, 50)
}

// A sentence may name a command with only some of its flags, and without their values.
func TestEachFlagInASentenceOfTheManualExists(t *testing.T) {
	for file, text := range manual(t) {
		for _, code := range inlineCode.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			root := newRoot()
			command, _, _ := root.Find(strings.Fields(strings.TrimPrefix(code[1], root.Name())))
			if command == root || !strings.Contains(code[1], command.Name()+" --") {
				continue
			}
			command.InitDefaultHelpFlag()
			for _, flag := range longFlag.FindAllStringSubmatch(code[1], -1) {
				assert.NotNil(t, command.Flag(flag[1]), "%s: %s", file, code[1])
			}
		}
	}
}
