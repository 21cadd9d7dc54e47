package feeds

import (
	"log"

	"pipit/services/platform/namefile"
)

// keepNames lists the feeds in the feeds plugin's folder, where the router finds them without starting this service.
func (s *swarm) keepNames() {
	if s.namesFolder == "" {
		return
	}
	names, err := selectAll(s.db, func(name *string) []any { return []any{name} }, `SELECT name FROM feeds ORDER BY key`)
	if err != nil {
		log.Printf("the feeds' names are not kept: %v", err)
		return
	}
	namefile.Keep(s.namesFolder, "feed", names)
}
