package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestOnlyReadingsInTheLocalZoneAreReported(t *testing.T) {
	findings, err := check("./testdata/sample")
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile("testdata/sample/sample.go")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		reported := slices.ContainsFunc(findings, func(finding string) bool {
			place, _, _ := strings.Cut(finding, " ")
			return strings.Contains(place, fmt.Sprintf("sample.go:%d:", i+1))
		})
		if reported != strings.HasSuffix(line, "// reported") {
			t.Errorf("reported is %v for: %s", reported, line)
		}
	}
}
