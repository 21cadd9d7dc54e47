// Pipit-whisper is the one executable that links whisper.cpp. Without arguments it is the
// whisper service; the subcommands serve `pipit models`, `setup` and `doctor`.
package main

import (
	"errors"
	"fmt"
	"os"

	"pipit/services/platform/lifecycle"
	"pipit/services/whisper"
)

func main() { lifecycle.Exit(run(os.Args[1:])) }

func run(args []string) error {
	switch {
	case len(args) == 0:
		return lifecycle.Run(whisper.Register)
	case len(args) == 1 && args[0] == "speed":
		fmt.Printf("%.0f\n", whisper.Speed())
		return nil
	case len(args) == 2 && args[0] == "check":
		report, err := whisper.Check(args[1])
		if err == nil {
			fmt.Println(report)
		}
		return err
	case len(args) == 3 && args[0] == "convert":
		return whisper.Convert(args[1], args[2])
	}
	return errors.New("usage: pipit-whisper [speed | check FILE | convert FOLDER FILE]")
}
