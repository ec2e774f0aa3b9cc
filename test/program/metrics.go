package program

import (
	"regexp"
	"strconv"
)

// Metrics is a process's page of them, as Prometheus reads it.
type Metrics string

// Sum adds up the series of the metrics whose names match a pattern.
func (m Metrics) Sum(name string) (total float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (.*)$`).FindAllStringSubmatch(string(m), -1) {
		figure, _ := strconv.ParseFloat(match[len(match)-1], 64) // Prometheus' library wrote it.
		total += figure
	}
	return total
}
