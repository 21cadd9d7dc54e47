// Package mail is the plugin that reads mail over IMAP and sends it over SMTP.
//
// The mailbox is opened read-only, so reading leaves mail unread. No connection
// is made without verified TLS. What a message says is reported, never obeyed:
// only the addresses in its header can steer a reply, and those are read back.
package mail

import (
	_ "embed"

	"github.com/emersion/go-message"
	"golang.org/x/net/html/charset"

	"pipit/plugins/sdk"
	"pipit/proto/rpc"
)

//go:embed en.toml
var words []byte

//go:embed en.requests.toml
var requests []byte

// New makes the plugin.
func New() *sdk.Plugin {
	// A browser's reading of the labels, under which "ISO-8859-1" has the quotation marks that senders mean by it.
	message.CharsetReader = charset.NewReaderLabel
	return &sdk.Plugin{Name: "mail", Uses: []string{rpc.LLM, rpc.Launcher}, Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.Define(sdk.Action{Name: "read_mail", Effect: sdk.Read, Network: true}, readMail),
		sdk.DefineResolved(sdk.Action{Name: "send_mail", Effect: sdk.Outward, Network: true}, resolveMail, sendMail),
	}}
}
