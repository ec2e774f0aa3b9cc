package serve

import (
	"errors"
	"net/url"
	"strings"
)

// jaegerURL is a flag: where people open Jaeger. It is only shown, and never dialled.
type jaegerURL string

const defaultJaegerURL = "http://localhost:16686"

func (*jaegerURL) Type() string     { return "URL" }
func (j *jaegerURL) String() string { return string(*j) }

func (j *jaegerURL) Set(text string) error {
	parsed, err := url.Parse(text)
	// Every caller is told it, in a header.
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil ||
		strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '?' || r == '#' }) {
		return errors.New("use a URL such as " + defaultJaegerURL + ", in ASCII and with no password or query")
	}
	*j = jaegerURL(strings.TrimRight(text, "/"))
	return nil
}

// viewer returns the URL to which a trace's id is added, or "" if there are no traces to see.
func (j *jaegerURL) viewer(exported bool) string {
	if !exported {
		return ""
	}
	return string(*j) + "/trace/"
}
