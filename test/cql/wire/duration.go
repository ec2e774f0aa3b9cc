package wire

import (
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// A duration is three numbers: months, days and nanoseconds. Each is zigzagged, and has as many leading ones in its
// first byte as it has further bytes.

var (
	durationPart  = regexp.MustCompile(`(\d+)([a-z]+)`)
	durationUnits = map[string]struct {
		field int
		size  int64
	}{"mo": {0, 1}, "d": {1, 1}, "h": {2, 3600e9}, "m": {2, 60e9}, "s": {2, 1e9}, "ms": {2, 1e6}, "ns": {2, 1}}
)

func formatDuration(cell []byte) string {
	r := &reader{rest: cell}
	var text, sign string
	for _, unit := range []string{"mo", "d", "ns"} {
		first := r.take(1)[0]
		further := bits.LeadingZeros8(^first)
		zigzag := uint64(first & (0xFF >> further))
		for _, b := range r.take(further) {
			zigzag = zigzag<<8 | uint64(b)
		}
		if zigzag&1 != 0 {
			sign = "-"
		}
		text += strconv.FormatUint(zigzag>>1+zigzag&1, 10) + unit
	}
	return sign + text
}

func parseDuration(text string) ([]byte, error) {
	var fields [3]int64
	parts := durationPart.FindAllStringSubmatch(text, -1)
	for _, part := range parts {
		unit, known := durationUnits[part[2]]
		n, err := strconv.ParseInt(part[1], 10, 64)
		if err != nil || !known {
			return nil, fmt.Errorf("%s is not a duration", text)
		}
		fields[unit.field] += n * unit.size
	}
	var cell []byte
	for _, n := range fields {
		if strings.HasPrefix(text, "-") {
			n = -n
		}
		zigzag := uint64(n<<1 ^ n>>63)
		further := min((bits.Len64(zigzag|1)-1)/7, 8)
		encoded := buffer{0}.long(int64(zigzag))[8-further:]
		encoded[0] |= ^byte(0xFF >> further)
		cell = append(cell, encoded...)
	}
	return cell, nil
}
