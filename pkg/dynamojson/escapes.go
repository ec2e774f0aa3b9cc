package dynamojson

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

const escapeLength = len(`\u0000`)

// CheckEscapes refuses JSON that has half of a surrogate pair, which jx would silently make another character.
func CheckEscapes(json []byte) error {
	for {
		i := bytes.IndexByte(json, '\\')
		if i < 0 {
			return nil
		}
		switch json = json[i:]; {
		case !utf16.IsSurrogate(unitAt(json)):
			json = json[min(2, len(json)):]
		case utf16.DecodeRune(unitAt(json), unitAt(json[escapeLength:])) == utf8.RuneError:
			return fmt.Errorf("%s is half of a surrogate pair, which is not a character", json[:escapeLength])
		default:
			json = json[2*escapeLength:]
		}
	}
}

// unitAt returns the UTF-16 code unit whose escape the JSON begins with, or 0.
func unitAt(json []byte) rune {
	if len(json) < escapeLength || !bytes.HasPrefix(json, []byte(`\u`)) {
		return 0
	}
	unit, _ := strconv.ParseUint(string(json[2:escapeLength]), 16, 16)
	return rune(unit)
}
