package hot

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/hotkeys"
)

const (
	// memory is how long traffic takes to fade by a factor of e. The last minute makes 95% of a figure.
	memory = 20 * time.Second
	// probation is the least time that a key is judged over, so that one lucky second displaces nothing.
	probation = 5 * time.Second
)

// table holds sums that have faded as far as `heard`.
type table struct {
	since, heard time.Time
	units        float64
	keys         []*key
}

type key struct {
	token                  int64
	text                   string
	since                  time.Time
	read, write, throttled float64
	// pace is its heat a second since it was taken in. A new key would never catch up by its sums.
	pace float64
}

func newTable(now time.Time) *table { return &table{since: now.Add(-hotkeys.Interval), heard: now} }

// fade returns what is left of traffic after some time.
func fade(elapsed time.Duration) float64 {
	return math.Exp(-max(elapsed, 0).Seconds() / memory.Seconds())
}

// worth returns what one unit a second sums to over some time, told once an interval.
func worth(elapsed time.Duration) float64 {
	return hotkeys.Interval.Seconds() * (1 - fade(max(elapsed, hotkeys.Interval))) / (1 - fade(hotkeys.Interval))
}

func (t *table) add(seen *clusterv1.TableHeat, now time.Time) {
	left, byToken := fade(now.Sub(t.heard)), make(map[int64]*key, len(t.keys))
	t.heard, t.units = now, t.units*left+capacity.Halves(seen.Halves).Units()
	for _, k := range t.keys {
		k.read, k.write, k.throttled, byToken[k.token] = k.read*left, k.write*left, k.throttled*left, k
	}
	for _, heat := range seen.Keys {
		k := byToken[heat.Token]
		if k == nil {
			// The text may share the memory of the whole message.
			k = &key{token: heat.Token, text: strings.Clone(heat.Key), since: now.Add(-hotkeys.Interval)}
			t.keys = append(t.keys, k)
		}
		k.read += capacity.Halves(heat.ReadHalves).Units()
		k.write += capacity.Halves(heat.WriteHalves).Units()
		k.throttled += float64(heat.Throttled)
	}
}

// trim keeps the hottest keys.
func (t *table) trim(room int) {
	if len(t.keys) <= room {
		return
	}
	for _, k := range t.keys {
		k.pace = (k.read + k.write + k.throttled) / worth(max(t.heard.Sub(k.since), probation))
	}
	slices.SortFunc(t.keys, func(a, b *key) int { return cmp.Compare(b.pace, a.pace) })
	t.keys = slices.Clone(t.keys[:room])
}

func (t *table) rates(definition *hengev1.Table, now time.Time) (keys []*hengev1.HotKey) {
	// The last interval has yet to be told, and so is not taken for silence.
	silence := max(now.Sub(t.heard)-hotkeys.Interval, 0)
	scale := fade(silence) / worth(t.heard.Sub(t.since)+silence)
	for _, k := range t.keys {
		hot := &hengev1.HotKey{
			Keyspace: definition.Keyspace, Table: definition.Name, Key: k.text, Token: k.token,
			ReadUnits: k.read * scale, WriteUnits: k.write * scale, Throttled: k.throttled * scale,
		}
		if t.units > 0 {
			hot.Share = min((k.read+k.write)/t.units, 1)
		}
		keys = append(keys, hot)
	}
	return keys
}
