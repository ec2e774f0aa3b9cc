//go:build linux

package processes

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hengedb/henge/test/program"
)

// tree is a span and those below it. Its words are its name, @ and its instance, and its labels as key=value.
type tree struct {
	words    []string
	children []*tree
}

// parseTree reads a span from each line. Its children are indented by one more tab.
func parseTree(text string) *tree {
	var open []*tree
	lines := strings.Split(strings.Trim(text, "\n"), "\n")
	for _, line := range lines {
		t, depth := &tree{words: strings.Fields(line)}, strings.Count(line, "\t")-strings.Count(lines[0], "\t")
		if open = append(open[:depth], t); depth > 0 {
			open[depth-1].children = append(open[depth-1].children, t)
		}
	}
	return open[0]
}

// has reports whether all that is wanted is there, and perhaps more. A wanted word that ends in * is a prefix.
func (t *tree) has(wanted *tree) bool {
	for _, word := range wanted.words {
		prefix, open := strings.CutSuffix(word, "*")
		if !slices.ContainsFunc(t.words, func(own string) bool { return own == word || open && strings.HasPrefix(own, prefix) }) {
			return false
		}
	}
	left := slices.Clone(t.children)
	for _, child := range wanted.children {
		i := slices.IndexFunc(left, func(own *tree) bool { return own.has(child) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return true
}

func (t *tree) String() string {
	text := strings.Join(t.words, " ")
	for _, child := range t.children {
		text += strings.ReplaceAll("\n"+child.String(), "\n", "\n\t")
	}
	return text
}

// trees returns those of the traces in which no span lacks its parent, by the trace's id.
func (c *collector) trees() map[string][]*tree {
	c.mu.Lock()
	defer c.mu.Unlock()
	byID, roots := map[string]*tree{}, map[string][]*tree{}
	for _, s := range c.spans {
		t := &tree{words: []string{s.name, "@" + s.resource["service.instance.id"]}}
		for _, key := range slices.Sorted(maps.Keys(s.labels)) {
			t.words = append(t.words, key+"="+s.labels[key])
		}
		if s.failure != "" {
			t.words = append(t.words, "failed="+s.failure)
		}
		byID[s.id] = t
	}
	orphaned := map[string]bool{}
	for _, s := range c.spans {
		if parent := byID[s.parent]; parent != nil {
			parent.children = append(parent.children, byID[s.id])
		} else {
			roots[s.trace], orphaned[s.trace] = append(roots[s.trace], byID[s.id]), orphaned[s.trace] || s.parent != ""
		}
	}
	maps.DeleteFunc(roots, func(trace string, _ []*tree) bool { return orphaned[trace] })
	return roots
}

// awaitTree returns the id of a trace with no orphans that has the tree. It repeats any cause, since an election
// may give one request's trace another shape.
func (c *collector) awaitTree(t *testing.T, cause func(), text string) string {
	t.Helper()
	wanted, nearest := parseTree(text), &tree{}
	for tries, deadline := 0, time.Now().Add(program.Patience); time.Now().Before(deadline); tries++ {
		if cause != nil && tries%20 == 0 {
			cause()
		}
		for id, roots := range c.trees() {
			for _, root := range roots {
				if root.has(wanted) {
					return id
				} else if root.words[0] == wanted.words[0] {
					nearest = root
				}
			}
		}
		time.Sleep(25 * time.Millisecond)
	}
	t.Fatalf("no whole trace has\n%s\nOne that begins alike is\n%s", wanted, nearest)
	return ""
}
