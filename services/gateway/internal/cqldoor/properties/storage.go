package properties

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// mapRules check the properties that are maps, and give them the form in which Cassandra shows them.
var mapRules = map[string]func(map[string]string) (map[string]string, error){
	"caching": caching, "compaction": compaction, "compression": compression,
	// Cassandra drops them too.
	"extensions": func(map[string]string) (map[string]string, error) { return map[string]string{}, nil },
}

// understood refuses any option but those in a list of words.
func understood(options map[string]string, by, names string) error {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !slices.Contains(strings.Fields(names), name) {
			return misconfigured("Option %.80q is not understood by %s", name, by)
		}
	}
	return nil
}

func caching(options map[string]string) (map[string]string, error) {
	keys, rows := strings.ToUpper(cmp.Or(options["keys"], "NONE")), strings.ToUpper(cmp.Or(options["rows_per_partition"], "NONE"))
	switch n, numeric := integer(rows); {
	case keys != "ALL" && keys != "NONE":
		return nil, misconfigured("The keys of caching are 'ALL' or 'NONE', not %.80q", keys)
	case numeric && n == 0:
		rows = "NONE"
	case rows != "ALL" && rows != "NONE" && (!numeric || n < 0):
		return nil, misconfigured("The rows_per_partition of caching are 'ALL', 'NONE' or a number, not %.80q", rows)
	}
	return map[string]string{"keys": keys, "rows_per_partition": rows}, understood(options, "caching", "keys rows_per_partition")
}

// class returns the short name of one in a package, with the options that it has of its own.
func class(options map[string]string, property, inPackage string, classes map[string]string) (name, own string, _ error) {
	name = strings.TrimPrefix(options["class"], inPackage)
	own, known := classes[name]
	if !known {
		return "", "", misconfigured("The class of %s is one of %s, not %.200q", property, strings.Join(slices.Sorted(maps.Keys(classes)), ", "), options["class"])
	}
	options["class"] = inPackage + name
	return name, own, nil
}

const (
	leveled, unified = "LeveledCompactionStrategy", "UnifiedCompactionStrategy"

	anyCompaction = `class enabled min_threshold max_threshold tombstone_threshold tombstone_compaction_interval unchecked_tombstone_compaction
		log_all only_purge_repaired_tombstones provide_overlapping_tombstones `
	sizeTiered = "min_sstable_size bucket_low bucket_high "
	expiring   = "expired_sstable_check_frequency_seconds unsafe_aggressive_sstable_expiration "
)

var compactions = map[string]string{
	"SizeTieredCompactionStrategy": sizeTiered,
	"TimeWindowCompactionStrategy": sizeTiered + expiring + "compaction_window_unit compaction_window_size timestamp_resolution",
	leveled:                        sizeTiered + "sstable_size_in_mb fanout_size single_sstable_uplevel",
	unified: expiring + `scaling_parameters min_sstable_size flush_size_override base_shard_count target_sstable_size sstable_growth
		max_sstables_to_compact overlap_inclusion_method parallelize_output_shards`,
}

func compaction(options map[string]string) (map[string]string, error) {
	name, own, err := class(options, "compaction", "org.apache.cassandra.db.compaction.", compactions)
	if err != nil {
		return nil, err
	}
	minimum, maximum := cmp.Or(options["min_threshold"], "4"), cmp.Or(options["max_threshold"], "32")
	least, _ := integer(minimum)
	if most, _ := integer(maximum); least < 2 || most < least {
		return nil, misconfigured("The min_threshold of compaction must be from 2 to its max_threshold (got %.80s and %.80s)", minimum, maximum)
	}
	if name != unified {
		options["min_threshold"], options["max_threshold"] = minimum, maximum
	}
	if unit, given := options["compaction_window_unit"]; given && !slices.Contains([]string{"MINUTES", "HOURS", "DAYS"}, unit) {
		return nil, misconfigured("compaction_window_unit is MINUTES, HOURS or DAYS, not %.80q", unit)
	}
	for _, option := range []string{"compaction_window_size", "sstable_size_in_mb", "fanout_size"} {
		if n, _ := integer(cmp.Or(options[option], "1")); n < 1 {
			return nil, misconfigured("%s must be an integer of 1 or more, not %.80q", option, options[option])
		}
	}
	return options, understood(options, name, anyCompaction+own)
}

var compressors = map[string]string{
	"LZ4Compressor": "lz4_compressor_type lz4_high_compressor_level", "ZstdCompressor": "compression_level",
	"SnappyCompressor": "", "DeflateCompressor": "", "NoopCompressor": "",
}

func compression(options map[string]string) (map[string]string, error) {
	if enabled, given := options["enabled"]; len(options) == 0 || given && !strings.EqualFold(enabled, "true") {
		return map[string]string{"enabled": "false"}, understood(options, "compression that is not enabled", "enabled")
	}
	delete(options, "enabled")
	name, own, err := class(options, "compression", "org.apache.cassandra.io.compress.", compressors)
	if err != nil {
		return nil, err
	}
	length, _ := integer(cmp.Or(options["chunk_length_in_kb"], "16"))
	if length < 1 || bits.OnesCount(uint(length)) != 1 {
		return nil, misconfigured("chunk_length_in_kb must be a power of 2")
	}
	options["chunk_length_in_kb"] = strconv.Itoa(length)
	return options, understood(options, name, "class chunk_length_in_kb min_compress_ratio "+own)
}
