package mail

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"pipit/plugins/internal/secret"
	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/child"
	"pipit/services/platform/plaintext"
)

// account is the user's settings, with the password once it has been needed.
type account struct {
	settings.Mail
	secret string
	silent atomic.Bool // a server was hung up on for saying nothing
}

func accountOf(call *sdk.Call) (*account, error) {
	a := &account{}
	if err := call.Settings(&a.Mail); err != nil {
		return nil, err
	}
	if a.Address == "" {
		return nil, errors.New("mail is not set up: give your address, servers and password file under [mail] in config.toml")
	}
	address, err := netmail.ParseAddress(a.Address)
	if err != nil {
		return nil, fmt.Errorf("the setting mail.address, %q, is not a mail address", a.Address)
	}
	a.Address, a.Name, a.Username = address.Address, cmp.Or(a.Name, address.Name), cmp.Or(a.Username, address.Address)
	return a, nil
}

func (a *account) password(ctx context.Context) (_ string, err error) {
	if a.secret != "" {
		return a.secret, nil
	}
	switch {
	case (a.PasswordFile == "") == (a.PasswordCommand == ""):
		err = errors.New("set one of mail.password_file and mail.password_command in config.toml")
	case a.PasswordFile != "":
		a.secret, err = secret.Read(a.PasswordFile, "password")
	default:
		var output bytes.Buffer
		cmd := child.Command(ctx, "sh", "-c", a.PasswordCommand)
		cmd.Stdout = &output // its stderr is dropped, since that may hold the password too
		if err = child.Start(cmd); err == nil {
			err = cmd.Wait()
		}
		if err != nil {
			return "", fmt.Errorf("the command in mail.password_command failed: %w", err)
		}
		a.secret, err = secret.FirstLine(output.Bytes(), "password")
	}
	return a.secret, err
}

func underHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

// explain words a server's failure. The server's text is cleaned, and rid of the password in case it echoes that.
func (a *account) explain(err error) error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the mail server's certificate cannot be trusted (%s)", plaintext.Opening(plaintext.Line(untrusted.Err.Error()), 200))
	}
	if errors.Is(err, net.ErrClosed) || a.silent.Load() {
		return errors.New("the mail server did not answer in time: you may be offline")
	}
	text := err.Error()
	if a.secret != "" {
		text = strings.ReplaceAll(text, a.secret, "…")
	}
	return fmt.Errorf("the mail server failed: %s", plaintext.Opening(plaintext.Line(text), 200))
}

// loginRefused explains a server's no to the password.
func (a *account) loginRefused() error {
	if a.isOutlookAddress() {
		return errOutlook
	}
	return errors.New("the mail server refused the user name or password; many providers want an app password")
}
