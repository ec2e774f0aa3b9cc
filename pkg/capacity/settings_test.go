package capacity_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
)

func rates(read, write int64) *hengev1.Rates {
	return &hengev1.Rates{ReadUnits: read, WriteUnits: write}
}

func onDemand(r *hengev1.Rates) *hengev1.Capacity {
	return &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: r}}
}

func provisioned(r *hengev1.Rates) *hengev1.Capacity {
	return &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: r}}
}

func scaled(s *hengev1.AutoScaled) *hengev1.Capacity {
	return &hengev1.Capacity{Mode: &hengev1.Capacity_AutoScaled{AutoScaled: s}}
}

func TestBadSettingsAreRefusedWithTheCause(t *testing.T) {
	low, high := rates(1, 1), rates(9, 9)
	for cause, bad := range map[string]*hengev1.Capacity{
		"ceiling cannot be negative, as -1 write":           onDemand(rates(0, -1)),
		"provisioned rate cannot be negative, as -5 read":   provisioned(rates(-5, 5)),
		"0 write units a second would refuse every write":   provisioned(rates(5, 0)),
		"0 read units a second would refuse every read":     provisioned(nil),
		"at most 1000000000 read units":                     provisioned(rates(math.MaxInt64, 5)),
		"minimum of 0 read units":                           scaled(nil),
		"maximum of 0 read units":                           scaled(&hengev1.AutoScaled{Min: low}),
		"minimum of 9 read units a second is above the max": scaled(&hengev1.AutoScaled{Min: high, Max: low}),
		"from 10 to 95 percent, not 100":                    scaled(&hengev1.AutoScaled{Min: low, Max: high, TargetPercent: 100}),
		"from 10 to 95 percent, not -70":                    scaled(&hengev1.AutoScaled{Min: low, Max: high, TargetPercent: -70}),
		"from 1 to 86400 seconds, not -1":                   scaled(&hengev1.AutoScaled{Min: low, Max: high, ScaleDownAfterSeconds: -1}),
	} {
		_, err := capacity.Normalize(bad)
		require.ErrorContains(t, err, cause)
		require.True(t, fault.Is(err, fault.InvalidRequest, fault.LimitExceeded))
	}
}

func TestWhatLimitsNothingIsNil(t *testing.T) {
	for _, free := range []*hengev1.Capacity{nil, {}, onDemand(nil), onDemand(rates(0, 0))} {
		normal, err := capacity.Normalize(free)
		require.NoError(t, err)
		require.Nil(t, normal)
	}
}

func TestEachModeHasItsLimit(t *testing.T) {
	auto, err := capacity.Normalize(scaled(&hengev1.AutoScaled{Min: rates(1, 2), Max: rates(3, 4)}))
	require.NoError(t, err)
	require.EqualValues(t, 70, auto.GetAutoScaled().TargetPercent)
	require.EqualValues(t, 60, auto.GetAutoScaled().ScaleDownAfterSeconds)
	require.Equal(t, capacity.Limit{Min: 2, Max: 4, Burst: 300 * time.Second}, capacity.LimitOf(auto, capacity.Writes))
	require.Equal(t, capacity.Limit{Min: 5, Max: 5, Burst: 300 * time.Second}, capacity.LimitOf(provisioned(rates(5, 6)), capacity.Reads))
	require.Equal(t, capacity.Limit{Min: 7, Max: 7, Burst: time.Second}, capacity.LimitOf(onDemand(rates(7, 0)), capacity.Reads))
	require.Zero(t, capacity.LimitOf(onDemand(rates(7, 0)), capacity.Writes))
}

func TestOnlyAPromiseCanContradictAQuota(t *testing.T) {
	quota := onDemand(rates(0, 10))
	require.ErrorContains(t, capacity.CheckWithin("k.t", provisioned(rates(1, 11)), quota), "11 write units a second, but its keyspace's quota would allow only 10")
	require.Error(t, capacity.CheckWithin("k.t", scaled(&hengev1.AutoScaled{Min: rates(1, 11), Max: rates(1, 12)}), quota))
	for _, fine := range []*hengev1.Capacity{nil, onDemand(rates(99, 99)), provisioned(rates(99, 10)), scaled(&hengev1.AutoScaled{Min: rates(1, 1), Max: rates(99, 99)})} {
		require.NoError(t, capacity.CheckWithin("k.t", fine, quota))
	}
}
