package web_test

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

// openFeeds removes the feeds that the test names when it ends.
func openFeeds(t *testing.T, names ...string) (*tab, *home) {
	page, h := openPage(t)
	t.Cleanup(func() {
		for _, name := range names {
			_, _ = feedsv1.NewFeedsServiceClient(h.Conn(rpc.Feeds)).Remove(context.Background(), &feedsv1.RemoveRequest{Name: name}) // the test may have
		}
	})
	page.click("#tab-feeds")
	page.await(".feeds", "no feeds yet")
	return page, h
}

func TestTheFeedsViewFollowsAFeed(t *testing.T) {
	page, h := openFeeds(t, "room", "tank")
	var rows strings.Builder
	for hour := range 900 {
		fmt.Fprintf(&rows, "%d,%.1f\n", time.Now().Unix()-3600*int64(hour+1), 20+3*math.Sin(float64(hour)/60)+math.Sin(float64(hour)/3.8))
	}
	h.Pipe(rows.String(), "feeds", "import", "room", "-", "--unit", "°C")
	const unit = "<b>MicrogramsPerCubicMetreOfAirIndoors"
	h.Pipe("2026-01-01 10:00:10,61234.501\n2026-01-01 10:00:30,61234.503\n", "feeds", "import", "tank", "-", "--unit", unit)
	page.await(".feed", unit)
	page.await(".summary", "900 readings")
	page.capture("feeds")

	page.click(".ranges button")
	page.await(".summary", "Its 24 readings")
	page.click(".feed:last-child")
	page.await(".summary", "Tank was 61,234.503")
	if labels := page.texts(".chart span"); !slices.Equal(labels, []string{"61,234.503", "61,234.502", "61,234.501", "2026-01-01 10:00:10", "2026-01-01 10:00:30"}) {
		t.Errorf("the labels are %q", labels)
	}
	page.click("#agents summary")
	page.await("#agents li", "correlation")
	page.capture("feeds-agents")

	h.Must("feeds", "alert", "room", "--above", "24")
	page.click("#tab-chat")
	h.Must("feeds", "push", "room", "25")
	page.await("#alerts", "Room is 25 °C, above 24")
	page.reload()
	page.await("#alerts", "above 24")
	page.capture("alert")
	other := openTab(t, page.address).front()
	other.click("#alerts .dismiss")
	other.gone(".banner")
	page.front().gone(".banner")

	h.Must("feeds", "push", "room", "20")
	page.click("#tab-feeds")
	page.click(".feed:first-child")
	page.await(".summary", "Room was 20")
	testbed.Eventually(t, "the rule is no longer tripped", func() bool { return strings.HasPrefix(page.texts(".rule small")[0], "cooling down until") })
}

func TestANewUserImportsCorrectsAndSetsAnAlert(t *testing.T) {
	page, h := openFeeds(t, "rain")
	page.capture("feeds-empty")
	days := func(fifth int) (rows string) {
		for day := 1; day <= 9; day++ {
			value := day
			if day == 5 {
				value = fifth
			}
			rows += fmt.Sprintf("%02d/03/2021,%d\n", day, value)
		}
		return "date,mm\n" + rows
	}
	page.choose("#feed-form [type=file]", "rain.csv", days(500))
	page.click("#feed-form details summary")
	page.fill("#feed-form [name=dates]", "day-first")
	page.click("#feed-form .primary")
	page.await("#feed-form .note", "9 added")
	page.await(".chart .levels", "500")
	page.capture("feeds-form")
	if dates := page.texts(".feed small, .chart .times span"); !slices.Equal(dates, []string{"9 March 2021", "2021-03-01", "2021-03-09"}) {
		t.Errorf("the dates are %q", dates)
	}

	page.choose("#feed-form [type=file]", "rain.csv", days(5))
	page.click("#feed-form .primary:enabled")
	page.await("#feed-form .note", "1 corrected")
	page.await(".summary", "Their mean is 5,")
	page.await(".chart .levels :first-child", "9")
	h.Pipe(days(50), "feeds", "import", "rain", "-", "--dates", "day-first")
	page.await(".summary", "Their mean is 10,")

	page.click(".ranges button:nth-child(2)") // of a series that ended years ago
	page.await(".summary", "Its 7 readings")

	page.click("#add-rule summary")
	page.fill("#rule-form [name=level]", "12.5")
	page.click("#rule-form .primary")
	page.await(".rule", "rain goes above 12.5armed")
	page.capture("feeds-rule")
	page.fill("#feed-form [name=kind]", "value")
	page.fill("#feed-form [name=value]", "13")
	page.click("#feed-form .primary")
	page.await("#alerts", "Rain is 13, above 12.5")
	page.click(".rule button")
	page.gone(".rule")

	page.answerDialogs(true)
	page.click(".delete")
	page.await(".feeds", "no feeds yet")
	page.gone(".banner")
}

func TestAFeedIsAddedFromAnAddress(t *testing.T) {
	gauge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"level": {"metres": 1.25}}`) }))
	t.Cleanup(gauge.Close)
	page, h := openFeeds(t, "river", "battery")
	page.fill("#feed-form [name=kind]", "preset")
	page.fill("#feed-form select[name=name]", "battery")
	page.click("#feed-form .primary")
	page.await(".feed", "percent")

	h.reconfigure(t, onlineAt(gauge.URL))
	page.fill("#feed-form [name=kind]", "url")
	page.fill("#feed-form input[name=name]", "river")
	page.fill("#feed-form [name=url]", gauge.URL)
	page.fill("#feed-form [name=path]", "level.metres")
	page.click("#feed-form .primary:enabled")
	page.await(".summary", "River was 1.25")
}
