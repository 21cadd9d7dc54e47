package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/proto/settings"
	"pipit/services/platform/termux"
)

// Command is `pipit web`. The launcher lends it config, which tells whether models may be downloaded, and which are in use.
func Command(config func() (settings.File, error)) *cobra.Command {
	command := &cobra.Command{
		Use:  "web",
		Args: cobra.NoArgs,
		Long: "Serves the chat and console page on 127.0.0.1 until interrupted, and prints its address.\n" +
			"The address holds a token that is new each time. Whoever has it can act as you.",
	}
	port := command.Flags().Uint16("port", 0, "the port, or 0 for any that is free (default: page.port in config.toml)")
	noOpen := command.Flags().Bool("no-open", false, "on a phone, do not open the browser")
	command.RunE = func(*cobra.Command, []string) error {
		ctx := command.Context()
		s, err := session.StartInZone()
		if err != nil {
			return err
		}
		defer s.Close()
		section := settings.Page{Port: int(*port)}
		chosen := command.Flags().Changed("port")
		if !chosen {
			if err := s.Settings(ctx, conversation, &section); err != nil {
				return err
			}
		}
		listener, err := listen(section.Port)
		if errors.Is(err, syscall.EADDRINUSE) && !chosen {
			cli.Note("port %d is taken, so the page is on another", section.Port)
			listener, err = listen(0)
		}
		if err != nil {
			return fmt.Errorf("the page cannot be served: %w", err)
		}
		token := rand.Text()
		address := fmt.Sprintf("http://%s/%s/", listener.Addr(), token)
		fmt.Println(address)
		// Only on Android, which hides a command's arguments from other apps; Linux shows them to every user.
		if !*noOpen && termux.Has("termux-open-url") && cli.IsTerminal(os.Stdout) {
			go openInBrowser(ctx, address)
		}
		server := &http.Server{
			Handler:           guard(listener.Addr().(*net.TCPAddr).Port, token, newPage(ctx, s, config)),
			ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10,
		}
		context.AfterFunc(ctx, func() { _ = server.Close() })
		if err := server.Serve(listener); ctx.Err() == nil {
			return err
		}
		return nil
	}
	return command
}

func listen(port int) (net.Listener, error) {
	return net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
}

func openInBrowser(ctx context.Context, address string) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	if _, err := termux.Run(ctx, "", "termux-open-url", address); err != nil {
		cli.Note("open that address in a browser")
	}
}
