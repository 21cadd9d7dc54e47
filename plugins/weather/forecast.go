package weather

import (
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/proto/settings"
)

const (
	forecastLasts = 10 * time.Minute
	// currentLasts is how long cached conditions may still be called the present ones.
	currentLasts = time.Hour
	minuteLayout = "2006-01-02T15:04"
)

// column is one of the API's parallel arrays. Any value may be null, and the array short or absent.
type column[T any] []*T

func (c column[T]) at(i int) *T {
	if i >= len(c) {
		return nil
	}
	return c[i]
}

// forecast is Open-Meteo's answer. Its times are all written with the offset that held
// when it was asked for, even those after a change of the clocks; see onLocalClocks.
type forecast struct {
	Zone    string `json:"timezone"`
	Offset  int    `json:"utc_offset_seconds"`
	Current struct {
		Time        string   `json:"time"`
		Temperature *float64 `json:"temperature_2m"`
		FeelsLike   *float64 `json:"apparent_temperature"`
		Humidity    *float64 `json:"relative_humidity_2m"`
		Code        *float64 `json:"weather_code"`
		Wind        *float64 `json:"wind_speed_10m"`
	} `json:"current"`
	Hourly struct {
		Time        []string        `json:"time"`
		Temperature column[float64] `json:"temperature_2m"`
		Humidity    column[float64] `json:"relative_humidity_2m"`
		Code        column[float64] `json:"weather_code"`
		Wind        column[float64] `json:"wind_speed_10m"`
		Chance      column[float64] `json:"precipitation_probability"`
	} `json:"hourly"`
	Daily struct {
		Time    []string        `json:"time"`
		Code    column[float64] `json:"weather_code"`
		High    column[float64] `json:"temperature_2m_max"`
		Low     column[float64] `json:"temperature_2m_min"`
		Chance  column[float64] `json:"precipitation_probability_max"`
		Amount  column[float64] `json:"precipitation_sum"`
		Snow    column[float64] `json:"snowfall_sum"`
		Wind    column[float64] `json:"wind_speed_10m_max"`
		Sunrise column[string]  `json:"sunrise"`
		Sunset  column[string]  `json:"sunset"`
	} `json:"daily"`
}

// moment is the weather now, or in one hour of the forecast.
type moment struct {
	Time        string   `json:"time"`
	Code        *float64 `json:"weather_code"`
	Temperature *float64 `json:"temperature"`
	FeelsLike   *float64 `json:"feels_like,omitempty"`
	Humidity    *float64 `json:"humidity"`
	Wind        *float64 `json:"wind"`
	Chance      *float64 `json:"precipitation_chance,omitempty"`
}

type day struct {
	Date     string   `json:"date"`
	Code     *float64 `json:"weather_code"`
	High     *float64 `json:"high"`
	Low      *float64 `json:"low"`
	Chance   *float64 `json:"precipitation_chance"`
	Amount   *float64 `json:"precipitation,omitempty"`
	Snow     *float64 `json:"snowfall,omitempty"`
	Wind     *float64 `json:"wind,omitempty"`
	Humidity *float64 `json:"humidity,omitempty"` // of its dampest hour
	Sunrise  *string  `json:"sunrise,omitempty"`
	Sunset   *string  `json:"sunset,omitempty"`
}

type knownForecast struct{ remembered[forecast] }

// fetchForecast gets every day at once, so that the next question, and a day offline, need no network.
func (l *link) fetchForecast(ctx context.Context, call *sdk.Call, config settings.Weather, at place, in units) (knownForecast, error) {
	query := url.Values{
		"latitude": {strconv.FormatFloat(at.Latitude, 'f', -1, 64)}, "longitude": {strconv.FormatFloat(at.Longitude, 'f', -1, 64)},
		"current":  {"temperature_2m,apparent_temperature,relative_humidity_2m,weather_code,wind_speed_10m"},
		"hourly":   {"temperature_2m,relative_humidity_2m,weather_code,wind_speed_10m,precipitation_probability"},
		"daily":    {"weather_code,temperature_2m_max,temperature_2m_min,precipitation_probability_max,precipitation_sum,snowfall_sum,wind_speed_10m_max,sunrise,sunset"},
		"timezone": {"auto"}, "forecast_days": {"16"},
		"temperature_unit": {in.Temperature}, "wind_speed_unit": {in.Wind}, "precipitation_unit": {in.Precipitation},
	}
	known, err := remember(call.DataFolder(), config.ForecastURL+query.Encode(), forecastLasts, func() (fetched forecast, err error) {
		err = l.get(ctx, call, config.ForecastURL, "/v1/forecast", query, &fetched)
		if _, hasNow := fetched.current(); err == nil && !hasNow && len(fetched.days("", "9")) == 0 {
			err = call.Fail("empty")
		}
		return fetched, err
	})
	known.value.onLocalClocks()
	return knownForecast{known}, err
}

func (f forecast) writtenZone() *time.Location { return time.FixedZone("", f.Offset) }

func (f forecast) localZone() *time.Location {
	if zone, err := time.LoadLocation(f.Zone); err == nil && f.Zone != "" {
		return zone
	}
	return f.writtenZone()
}

// onLocalClocks rewrites the hours, sunrises and sunsets as the place's clocks will show them.
func (f *forecast) onLocalClocks() {
	written, local := f.writtenZone(), f.localZone()
	times := slices.Concat(f.Daily.Sunrise, f.Daily.Sunset)
	for i := range f.Hourly.Time {
		times = append(times, &f.Hourly.Time[i])
	}
	for _, text := range times {
		if text == nil {
			continue
		}
		if at, err := time.ParseInLocation(minuteLayout, *text, written); err == nil {
			*text = at.In(local).Format(minuteLayout)
		}
	}
}

// now is the time at the place, by the service's clock if it gave one, since an old phone's may be wrong.
func (k knownForecast) now() time.Time {
	zone := k.value.localZone()
	now := time.Now().In(zone)
	if then, err := time.ParseInLocation(minuteLayout, k.value.Current.Time, k.value.writtenZone()); err == nil && now.Sub(then.Add(k.age)).Abs() > time.Hour {
		return then.Add(k.age).In(zone)
	}
	return now
}

func (f forecast) current() (moment, bool) {
	c := f.Current
	return moment{Time: c.Time, Code: c.Code, Temperature: c.Temperature, FeelsLike: c.FeelsLike, Humidity: c.Humidity, Wind: c.Wind}, c.Code != nil || c.Temperature != nil
}

// hours and days take their bounds as text, which sorts as time does. Both bounds are included.
func (f forecast) hours(first, last string) (hours []moment) {
	h := f.Hourly
	for i, at := range h.Time {
		hour := moment{Time: at, Code: h.Code.at(i), Temperature: h.Temperature.at(i), Humidity: h.Humidity.at(i), Wind: h.Wind.at(i), Chance: h.Chance.at(i)}
		if at >= first && at <= last && (hour.Code != nil || hour.Temperature != nil) {
			hours = append(hours, hour)
		}
	}
	return hours
}

func (f forecast) days(first, last string) (days []day) {
	d, dampest := f.Daily, map[string]*float64{}
	for i, at := range f.Hourly.Time {
		date, _, _ := strings.Cut(at, "T")
		dampest[date] = extreme(math.Max, dampest[date], f.Hourly.Humidity.at(i))
	}
	for i, date := range d.Time {
		one := day{date, d.Code.at(i), d.High.at(i), d.Low.at(i), d.Chance.at(i), d.Amount.at(i), d.Snow.at(i), d.Wind.at(i), dampest[date], d.Sunrise.at(i), d.Sunset.at(i)}
		if date >= first && date <= last && (one.Code != nil || one.High != nil || one.Low != nil || one.Chance != nil) {
			days = append(days, one)
		}
	}
	return days
}

// fill puts what is known about a span into the report.
func (k knownForecast) fill(result *report, wanted span) {
	result.Days = k.value.days(wanted.first.Format(time.DateOnly), wanted.last.Format(time.DateOnly))
	if wanted.hourly {
		result.Hours = k.value.hours(wanted.first.Format("2006-01-02T15"), wanted.last.Format(minuteLayout))
	}
	if now, ok := k.value.current(); ok && wanted.present && k.age < currentLasts {
		result.Now = &now
	}
}
