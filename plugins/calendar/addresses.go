package calendar

import (
	"context"
	"encoding/xml"
	"net/http"
	"strings"
)

const askForAddresses = `<propfind xmlns="DAV:"><prop><calendar-user-address-set xmlns="urn:ietf:params:xml:ns:caldav"/></prop></propfind>`

// addresses asks which guest of an invitation is the user (RFC 6638). It gives none if the server does not say.
func (a account) addresses(ctx context.Context, calendarPath string) []string {
	target := *a.server.address
	target.Path, target.RawPath = calendarPath, ""
	calendar, err := newAccount(a.server, target.String())
	if err != nil {
		return nil
	}
	if target.Path, err = calendar.client.FindCurrentUserPrincipal(ctx); err != nil {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, "PROPFIND", target.String(), strings.NewReader(askForAddresses))
	if err != nil {
		return nil
	}
	request.Header.Set("Content-Type", "application/xml")
	request.Header.Set("Depth", "0")
	response, err := a.server.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var answer struct {
		Addresses []string `xml:"response>propstat>prop>calendar-user-address-set>href"`
	}
	if xml.NewDecoder(response.Body).Decode(&answer) != nil {
		return nil
	}
	return answer.Addresses
}
