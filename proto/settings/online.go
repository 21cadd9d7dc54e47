package settings

// Weather is the [weather] section.
type Weather struct{}

func defaultWeather() Weather { return Weather{} }

// Web is the [web] section.
type Web struct{}

func defaultWeb() Web { return Web{} }

// Mail is the [mail] section.
type Mail struct{}

func defaultMail() Mail { return Mail{} }
