package web_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
)

func TestTheFeedsViewFollowsAFeed(t *testing.T) {
	p := testbed.New(t, "[feeds]\nspeak = false\nnotify = false\n")
	page := openPage(t, p)
	page.click(`nav a[href="#feeds"]`)
	page.await("#view-feeds .feeds", "no feeds yet")

	var rows strings.Builder
	for hour := range 900 {
		fmt.Fprintf(&rows, "%d,%.1f\n", time.Now().Unix()-3600*int64(hour+1), 20+3*math.Sin(float64(hour)/60)+math.Sin(float64(hour)/3.8))
	}
	p.Pipe(rows.String(), "feeds", "import", "room", "-", "--unit", "<b>°C")
	p.Must("feeds", "push", "tank", "61234.5")
	p.Must("feeds", "alert", "room", "--above", "24")
	p.Must("feeds", "push", "room", "25")
	page.await("#view-feeds .feed", "25 <b>°C")
	page.await("#view-feeds .summary", "901 readings")
	page.await("#view-feeds .chart svg text", "25")
	page.await("#view-feeds .notable", "above 24")
	page.capture("feeds")

	page.click("#view-feeds .ranges button")
	page.await("#view-feeds .summary", "Its 24 readings")
	page.click("#view-feeds .feed:last-child")
	page.await("#view-feeds .summary", "Tank was 61,234.5")
	page.click("#view-feeds summary")
	page.await("#view-feeds details li", "correlation")
	page.capture("feeds-agents")
}
