package commands

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// listedRanges is how many ranges are listed one by one without being asked for.
const listedRanges = 48

// rangeGrids lists the ranges or, if they are many, sums them up and lists those that are moving.
func rangeGrids(ranges []*hengev1.RangeStatus, all bool) [][][]string {
	switch {
	case len(ranges) == 0:
		return nil
	case all || len(ranges) <= listedRanges:
		return [][][]string{rangeGrid(ranges)}
	}
	grids := [][][]string{summaryGrid(ranges)}
	if moves := slices.DeleteFunc(slices.Clone(ranges), func(r *hengev1.RangeStatus) bool { return !moving(r.GetRange()) }); len(moves) > 0 {
		grids = append(grids, rangeGrid(moves))
	}
	return append(grids, sentence("--ranges lists all %s ranges.", humanize.Comma(int64(len(ranges)))))
}

func rangeGrid(ranges []*hengev1.RangeStatus) [][]string {
	grid := [][]string{{"KEYSPACE", "FIRST TOKEN", "SIZE", "LEADER", "NODES", "REPAIRED", "MOVE"}}
	for _, r := range ranges {
		move := describeMove(r.GetRange())
		switch {
		case r.GetRange().GetJoining() != "" && r.GetBytes() > 0:
			move += fmt.Sprintf(", %d%%", min(100, 100*r.GetMovedBytes()/r.GetBytes()))
		case move == "" && r.GetUnsettled():
			move = "waiting"
		}
		grid = append(grid, []string{
			r.GetKeyspace(), fmt.Sprint(r.GetRange().GetFirstToken()), humanize.IBytes(r.GetBytes()), r.GetLeader(),
			strings.Join(r.GetRange().GetNodes(), ", "), repairAge(r.RepairAgeSeconds), move,
		})
	}
	return grid
}

// summaryGrid relies on the ranges being in the order of their keyspaces.
func summaryGrid(ranges []*hengev1.RangeStatus) [][]string {
	grid := [][]string{{"KEYSPACE", "RANGES", "SIZE", "MOVING", "WAITING", "OLDEST REPAIR", "NOT YET REPAIRED"}}
	for len(ranges) > 0 {
		var count, moves, waiting, unrepaired int
		var size uint64
		var oldest *uint64
		keyspace := ranges[0].GetKeyspace()
		for ; len(ranges) > 0 && ranges[0].GetKeyspace() == keyspace; ranges = ranges[1:] {
			r := ranges[0]
			if count, size = count+1, size+r.GetBytes(); moving(r.GetRange()) {
				moves++
			} else if r.GetUnsettled() {
				waiting++
			}
			if r.RepairAgeSeconds == nil {
				unrepaired++
			} else if oldest == nil || *r.RepairAgeSeconds > *oldest {
				oldest = r.RepairAgeSeconds
			}
		}
		grid = append(grid, []string{keyspace, fmt.Sprint(count), humanize.IBytes(size), fmt.Sprint(moves), fmt.Sprint(waiting), repairAge(oldest), fmt.Sprint(unrepaired)})
	}
	return grid
}

func moving(r *hengev1.Range) bool { return r.GetJoining() != "" || r.GetLeaving() != "" }

func describeMove(r *hengev1.Range) string {
	switch {
	case !moving(r):
		return ""
	case r.GetLeaving() == "":
		return "adding " + r.GetJoining()
	case r.GetJoining() == "":
		return "dropping " + r.GetLeaving()
	default:
		return r.GetLeaving() + " to " + r.GetJoining()
	}
}

func repairAge(seconds *uint64) string {
	if seconds == nil {
		return "not yet"
	}
	return (time.Duration(*seconds) * time.Second).String() + " ago"
}
