package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// figure is one row of the results. floor is the bed's scripted time, which no driver can beat.
type figure struct {
	name, unit, floor string
	samples           []float64
}

func (s *subject) figure(name string) *figure {
	if i := slices.IndexFunc(s.figures, func(f *figure) bool { return f.name == name }); i >= 0 {
		return s.figures[i]
	}
	return nil
}

func (s *subject) record(name, unit string, value float64) *figure {
	if s.figure(name) == nil {
		s.figures = append(s.figures, &figure{name: name, unit: unit, floor: "-"})
	}
	f := s.figure(name)
	f.samples = append(f.samples, value)
	return f
}

func (s *subject) recordTime(name string, took, floor time.Duration) {
	s.record(name, "ms", took.Seconds()*1000).floor = fmt.Sprint(floor.Milliseconds())
}

func (f *figure) percentile(share float64) string {
	if f == nil {
		return "failed"
	}
	sorted := slices.Sorted(slices.Values(f.samples))
	value := sorted[int(math.Ceil(share*float64(len(sorted))))-1]
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0")
}

func printFigures(subjects []*subject) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nFigure\tunit\tsamples\tfloor")
	for _, s := range subjects {
		fmt.Fprintf(table, "\t%s: median\tp95", s.name)
	}
	for _, row := range subjects[0].figures {
		fmt.Fprintf(table, "\n%s\t%s\t%d\t%s", row.name, row.unit, len(row.samples), row.floor)
		for _, s := range subjects {
			fmt.Fprintf(table, "\t%s\t%s", s.figure(row.name).percentile(0.5), s.figure(row.name).percentile(0.95))
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
