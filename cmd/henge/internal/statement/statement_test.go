package statement

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

func TestMoments(t *testing.T) {
	now := time.Date(2024, 2, 7, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m":                       "2024-02-07T09:30:00Z",
		"7d":                        "2024-01-31T11:00:00Z",
		"2024-01-31":                "2024-01-31T00:00:00Z",
		"2024-01-31 09:05":          "2024-01-31T09:05:00Z",
		"2024-01-31T09:05+01:00":    "2024-01-31T08:05:00Z",
		"2024-01-31T09:05:30-02:00": "2024-01-31T11:05:30Z",
	} {
		seconds, err := ParseMoment(text, now)
		require.NoError(t, err, text)
		require.Equal(t, want, formatMoment(seconds), text)
	}
	for _, text := range []string{"", "5", "-1h", "-1d", "yesterday", "2024-02-30", "31/01/2024", "1970-01-01", "60000d"} {
		_, err := ParseMoment(text, now)
		require.Error(t, err, text)
	}
}

func TestUsersTextStaysTextInCSV(t *testing.T) {
	s := Statement{Usage: []Usage{{Keyspace: "k", Table: "-A1", Principal: `=cmd("a,b")`, Units: Units{Read: 2e21, Write: 0.5}}}}
	require.Contains(t, string(s.CSV()), "\n"+`usage,,k,'-A1,,"'=cmd(""a,b"")",2000000000000000000000,0.5,0,0,,`+"\n")
	require.Contains(t, string(HotCSV([]*hengev1.HotKey{{Keyspace: "k", Table: "12", Key: "@x\ny", Token: -5}})), "\nk,\"12\",\"'@x\ny\",-5,0,0,0,0\n")
}

func TestAKeyThatGetsNothingThroughShowsWhyItIsHot(t *testing.T) {
	keys := []*hengev1.HotKey{{Keyspace: "k", Table: "t", Key: "a", Token: 1, Throttled: 250}}
	grid := HotGrid(keys)
	require.Equal(t, "250.0", grid[1][slices.Index(grid[0], "THROTTLED/S")])
	require.Equal(t, "keyspace,table,key,token,read_units,write_units,throttled,share\nk,t,a,1,0,0,250,0\n", string(HotCSV(keys)))
}
