// Zonecheck is the part of `make lint` that forbids reading the clock or the calendar in Go's
// local zone, which on Android is always UTC. Use wallclock.Now, or give the time a zone with In.
//
// time.Now is fine for durations and deadlines, so this follows its value through variables,
// fields, arguments and results, and reports it only where it reaches a method such as Hour or Format.
// It does not follow calls through interfaces or function values.
package main

import (
	"fmt"
	"os"
)

func main() {
	findings, err := check(os.Args[1:]...)
	if err != nil {
		fmt.Fprintln(os.Stderr, "zonecheck:", err)
		os.Exit(2)
	}
	for _, finding := range findings {
		fmt.Println(finding)
	}
	if len(findings) > 0 {
		os.Exit(1)
	}
}

func check(patterns ...string) ([]string, error) {
	code, err := load(patterns)
	if err != nil {
		return nil, err
	}
	return newFlow(code).findings(), nil
}
