package ordered

import "time"

// lag is since when a table's global indexes have lacked a change of one range.
type lag struct {
	table string
	since time.Time
}

// observe has the lag of each table's global indexes reported.
func (s *Service) observe() {
	s.Env.Gauges("henge.storage.index_lag_seconds", "How long the oldest change has waited that a table's global indexes lack.", "table", func() map[string]float64 {
		worst, snapshot := map[string]float64{}, s.Catalog.Current()
		for _, stored := range snapshot.Tables {
			if table := snapshot.Table(stored.Id); table.HasGlobalIndex() {
				worst[table.FullName()] = 0
			}
		}
		for _, noted := range s.lags.Range {
			l := noted.(lag)
			worst[l.table] = max(worst[l.table], time.Since(l.since).Seconds())
		}
		return worst
	})
}
