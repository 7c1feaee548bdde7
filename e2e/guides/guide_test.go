package guides

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/local"
)

// guide is a page whose commands a test runs in order: those of its console blocks, which begin with "$ ".
type guide struct {
	*site
	t *testing.T
	// done is the page so far, with the output of this run. rest is what follows.
	done, rest string
}

// follow plays a guide. With UPDATE=1, it writes the commands' output into the page.
func (s *site) follow(t *testing.T, page string, play func(*guide)) {
	passed := t.Run(page, func(t *testing.T) {
		file := filepath.Join(s.Root, "docs", page)
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		g := &guide{site: s, t: t, rest: string(text)}
		play(g)
		require.NotRegexp(t, nextCommand, g.rest, "the test has not run each command")
		if os.Getenv("UPDATE") != "" {
			require.NoError(t, os.WriteFile(file, []byte(g.done+g.rest), 0o644))
		}
	})
	if !passed {
		t.FailNow() // Each guide builds on those before it.
	}
}

var (
	nextCommand = regexp.MustCompile(`(?m)^( *)\$ (.+)\n`)
	endOfOutput = regexp.MustCompile("(?m)^ *(?:\\$ |```)")
	yamlBlock   = regexp.MustCompile("(?s)```yaml\n(.*?)```")
)

// run runs the next command, and answers its question with yes. Both its output and the page's must have the texts.
func (g *guide) run(exitCode int, texts ...string) {
	g.t.Helper()
	g.runShortened(exitCode, "", texts...)
}

// runShortened has the page show only the lines that match a pattern, and "..." for each run of other lines.
func (g *guide) runShortened(exitCode int, shownLines string, texts ...string) {
	g.t.Helper()
	at := nextCommand.FindStringSubmatchIndex(g.rest)
	require.NotNil(g.t, at, "the page has no more commands")
	indent, line, after := g.rest[at[2]:at[3]], g.rest[at[4]:at[5]], g.rest[at[1]:]
	shown := after[:endOfOutput.FindStringIndex(after)[0]]

	if strings.Contains(line, " try ") {
		line += " --ssh-timeout=0" // A simulated guest has no SSH server.
	}
	command := g.computer.Command(g.t.Context(), "/bin/sh", "-c", g.toBed.Replace(line))
	command.Stdin = strings.NewReader("y\n")
	result := local.Execute(command)
	output := strings.ReplaceAll(g.toPage.Replace(result.Output), "[y/N] ", "[y/N] y\n")
	require.Equal(g.t, exitCode, result.ExitCode, "%s\n%s", line, output)
	for _, text := range texts {
		require.Contains(g.t, output, text)
		if os.Getenv("UPDATE") == "" {
			require.Contains(g.t, shown, text, "the page's output is stale")
		}
	}

	g.done, g.rest = g.done+g.rest[:at[1]], after[len(shown):]
	isShown, gap := regexp.MustCompile(shownLines).MatchString, indent+"...\n"
	for line := range strings.Lines(strings.ReplaceAll(output, "\n\n\n", "\n\n")) {
		if isShown(line) {
			g.done += strings.TrimRight(indent+line, " \n") + "\n"
		} else if !strings.HasSuffix(g.done, gap) {
			g.done += gap
		}
	}
}

// save writes the page's next YAML block to a file, as its reader would.
func (g *guide) save(name string) {
	g.write(g.t, name, g.toBed.Replace(yamlBlock.FindStringSubmatch(g.rest)[1]))
}
