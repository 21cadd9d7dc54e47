package main

import (
	"pipit/plugins/mail"
	"pipit/plugins/weather"
	"pipit/plugins/web"
)

func init() {
	plugins["mail"], plugins["weather"], plugins["web"] = mail.New, weather.New, web.New
}
