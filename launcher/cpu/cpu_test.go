package cpu

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
)

func sysfs(measure string, speeds ...int) fstest.MapFS {
	tree := fstest.MapFS{}
	for cpu, speed := range speeds {
		if speed > 0 {
			tree[fmt.Sprintf("cpu%d/%s", cpu, measure)] = &fstest.MapFile{Data: fmt.Appendln(nil, speed)}
		}
	}
	return tree
}

func TestChoose(t *testing.T) {
	const capacity, frequency = "cpu_capacity", "cpufreq/cpuinfo_max_freq"
	all := []int{0, 1, 2, 3, 4, 5, 6, 7}
	fourFour := sysfs(frequency, 1766400, 1766400, 1766400, 1766400, 2803200, 2803200, 2803200, 2803200)
	oneThreeFour := sysfs(capacity, 325, 325, 325, 325, 828, 828, 828, 1024)
	twoSix := sysfs(capacity, 380, 380, 380, 380, 380, 380, 1024, 1024)
	for name, test := range map[string]struct {
		tree                      fstest.MapFS
		allowed, configured, want []int
	}{
		"4+4":                          {fourFour, all, nil, []int{4, 5, 6, 7}},
		"4+4, big cores first":         {sysfs(capacity, 1024, 1024, 1024, 1024, 400, 400, 400, 400), all, nil, []int{0, 1, 2, 3}},
		"4+4, close clocks":            {sysfs(frequency, 1843200, 1843200, 1843200, 1843200, 1958400, 1958400, 1958400, 1958400), all, nil, []int{4, 5, 6, 7}},
		"1+3+4":                        {oneThreeFour, all, nil, []int{4, 5, 6, 7}},
		"2+6":                          {twoSix, all, nil, []int{6, 7}},
		"2+6, close clocks":            {sysfs(frequency, 1800000, 1800000, 1800000, 1800000, 1800000, 1800000, 1950000, 1950000), all, nil, []int{6, 7}},
		"1+3+4 loses its prime core":   {oneThreeFour, all[:7], nil, []int{4, 5, 6}},
		"1+3+4 keeps only big cores":   {oneThreeFour, all[4:], nil, []int{4, 5, 6, 7}},
		"1+3+4 in the background":      {oneThreeFour, all[:4], nil, []int{0, 1, 2, 3}},
		"4+4 keeps two big cores":      {fourFour, all[:6], nil, []int{4, 5}},
		"2+6 in the background":        {twoSix, all[:3], nil, []int{0, 1, 2}},
		"a desktop's favoured cores":   {sysfs(frequency, 4700000, 4700000, 4800000, 4700000), all[:4], nil, all[:4]},
		"a core that is offline":       {sysfs(frequency, 1700, 0, 1700, 1700, 2400, 2400, 2400, 2400), []int{0, 2, 3, 4, 5, 6, 7}, nil, []int{4, 5, 6, 7}},
		"no files":                     {sysfs(capacity), all[:2], nil, all[:2]},
		"configured":                   {fourFour, all, []int{5, 1, 5}, []int{1, 5}},
		"configured, partly taken":     {fourFour, all[:6], []int{4, 5, 6, 7}, []int{4, 5}},
		"configured, wholly taken":     {fourFour, all[:4], []int{6, 7}, all[:4]},
		"configured, with no such CPU": {fourFour, all, []int{-1, 99}, all[4:]},
	} {
		if got := Choose(test.tree, test.allowed, test.configured); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
