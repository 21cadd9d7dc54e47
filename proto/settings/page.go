package settings

// Page is the [page] section.
type Page struct{}

func defaultPage() Page { return Page{} }
