//go:build programs

package deploy

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

type instruction struct {
	Name        string
	Flags, Args []string
}

func TestDockerfileBuildsWithMakeFromAllThatItNeeds(t *testing.T) {
	root := program.Root(t)
	args := map[string][][]string{}
	var copied []string
	for _, line := range parse[instruction](t, "dockerfile", read(t, root, "deploy", "Dockerfile")) {
		args[line.Name] = append(args[line.Name], line.Args)
		if line.Name == "COPY" && len(line.Flags) == 0 {
			copied = append(copied, line.Args[:len(line.Args)-1]...)
		}
	}

	goVersion := strings.TrimSpace(string(output(t, tool(t, "go", "list", "-m", "-f", "{{.GoVersion}}"))))
	require.Equal(t, "golang:"+goVersion, args["FROM"][0][0])
	require.Contains(t, args["RUN"], []string{"GOOS=$TARGETOS GOARCH=$TARGETARCH make build"})
	require.Contains(t, string(output(t, tool(t, "make", "--dry-run", "build"))), " -o build/henge ")
	require.Contains(t, args["COPY"], []string{path.Join(args["WORKDIR"][0][0], "build/henge"), "/usr/local/bin/henge"})
	require.Equal(t, [][]string{{"henge"}}, args["ENTRYPOINT"])
	require.Equal(t, [][]string{{"65532:65532"}}, args["USER"], "the chart's runAsUser")

	needed := []string{"go.mod", "go.sum", "Makefile"}
	for name := range strings.FieldsSeq(string(output(t, tool(t, "go", "list", "-deps", "./cmd/henge")))) {
		if dir, own := strings.CutPrefix(name, "github.com/hengedb/henge/"); own {
			needed = append(needed, strings.Split(dir, "/")[0])
		}
	}
	require.ElementsMatch(t, slices.Compact(slices.Sorted(slices.Values(needed))), copied)
	for _, name := range copied {
		require.Contains(t, strings.Fields(string(read(t, root, ".dockerignore"))), "!"+name)
	}
}
