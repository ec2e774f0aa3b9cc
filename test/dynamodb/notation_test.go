package dynamodb_test

import (
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"go.yaml.in/yaml/v3"
)

// Values are written in YAML, with tags for what that lacks: {n: 1, b: !b ff, set: !ss [x, y], list: [null]}.

type item = map[string]types.AttributeValue

func itemOf(format string, args ...any) item {
	return valueOf(fmt.Sprintf(format, args...)).(*types.AttributeValueMemberM).Value
}

func valueOf(text string) types.AttributeValue {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		panic(fmt.Sprint(text, err))
	}
	return fromNode(document.Content[0])
}

func listOf(text string) []types.AttributeValue {
	return valueOf(text).(*types.AttributeValueMemberL).Value
}

func fromNode(node *yaml.Node) types.AttributeValue {
	members := each(node.Content, func(member *yaml.Node) string { return member.Value })
	switch node.Tag {
	case "!!int", "!!float", "!n":
		return &types.AttributeValueMemberN{Value: node.Value}
	case "!!bool":
		return &types.AttributeValueMemberBOOL{Value: node.Value == "true"}
	case "!!null":
		return &types.AttributeValueMemberNULL{Value: true}
	case "!b":
		return &types.AttributeValueMemberB{Value: fromHex(node.Value)}
	case "!ss":
		return &types.AttributeValueMemberSS{Value: members}
	case "!ns":
		return &types.AttributeValueMemberNS{Value: members}
	case "!bs":
		return &types.AttributeValueMemberBS{Value: each(members, fromHex)}
	case "!!seq":
		return &types.AttributeValueMemberL{Value: each(node.Content, fromNode)}
	case "!!map":
		entries := item{}
		for pair := range slices.Chunk(node.Content, 2) {
			entries[pair[0].Value] = fromNode(pair[1])
		}
		return &types.AttributeValueMemberM{Value: entries}
	default:
		return &types.AttributeValueMemberS{Value: node.Value}
	}
}

func fromHex(text string) []byte {
	decoded, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return decoded
}

// show writes an item with its names and the members of its sets in order, or "" for none.
func show(it item) string {
	if it == nil {
		return ""
	}
	return "{" + strings.Join(each(slices.Sorted(maps.Keys(it)), func(name string) string { return name + ": " + showValue(it[name]) }), ", ") + "}"
}

var bareWord = regexp.MustCompile(`^[a-zA-Z]\w*$`)

func showValue(v types.AttributeValue) string {
	set := func(tag string, members []string) string {
		return tag + " [" + strings.Join(slices.Sorted(slices.Values(members)), ", ") + "]"
	}
	switch v := v.(type) {
	case *types.AttributeValueMemberS:
		if bareWord.MatchString(v.Value) {
			return v.Value
		}
		return "'" + v.Value + "'"
	case *types.AttributeValueMemberN:
		return v.Value
	case *types.AttributeValueMemberB:
		return fmt.Sprintf("!b %x", v.Value)
	case *types.AttributeValueMemberBOOL:
		return fmt.Sprint(v.Value)
	case *types.AttributeValueMemberNULL:
		return "null"
	case *types.AttributeValueMemberSS:
		return set("!ss", v.Value)
	case *types.AttributeValueMemberNS:
		return set("!ns", v.Value)
	case *types.AttributeValueMemberBS:
		return set("!bs", each(v.Value, hex.EncodeToString))
	case *types.AttributeValueMemberL:
		return "[" + strings.Join(each(v.Value, showValue), ", ") + "]"
	case *types.AttributeValueMemberM:
		return show(v.Value)
	default:
		return ""
	}
}

// column shows one attribute of each item, with spaces between.
func column(items []item, name string) string {
	return strings.Join(each(items, func(it item) string { return showValue(it[name]) }), " ")
}

func each[T, U any](all []T, change func(T) U) []U {
	changed := make([]U, len(all))
	for i, one := range all {
		changed[i] = change(one)
	}
	return changed
}

func numbered[T any](count int, build func(int) T) []T {
	all := make([]T, count)
	for i := range all {
		all[i] = build(i)
	}
	return all
}

// padded adds the attribute "pad", with so many bytes of text.
func padded(it item, bytes int) item {
	it["pad"] = &types.AttributeValueMemberS{Value: strings.Repeat("x", bytes)}
	return it
}

// scope gathers the placeholders of a request's expressions, in which #x is the attribute x and $(v) a value.
type scope struct {
	named  map[string]string
	valued item
}

var placeholder = regexp.MustCompile(`#\w+|\$\(.*?\)`)

// expression returns nil for no text.
func (s *scope) expression(text string) *string {
	if text == "" {
		return nil
	}
	return new(placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '#' {
			s.named = including(s.named, found, found[1:])
			return found
		}
		key := fmt.Sprint(":v", len(s.valued))
		s.valued = including(s.valued, key, valueOf(found[2:len(found)-1]))
		return key
	}))
}

// These are calls, so that a literal evaluates them after the expressions before them.
func (s *scope) names() map[string]string { return s.named }
func (s *scope) values() item             { return s.valued }

func including[T any](all map[string]T, key string, one T) map[string]T {
	if all == nil {
		all = map[string]T{}
	}
	all[key] = one
	return all
}
