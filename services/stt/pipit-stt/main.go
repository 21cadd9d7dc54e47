// Pipit-stt is the one executable that links Vosk. Without arguments it is the
// stt service; `check` serves `pipit models`.
package main

import (
	"errors"
	"fmt"
	"os"

	"pipit/services/platform/lifecycle"
	"pipit/services/stt"
)

func main() { lifecycle.Exit(run(os.Args[1:])) }

func run(args []string) error {
	switch {
	case len(args) == 0:
		return lifecycle.Run(stt.Register)
	case len(args) == 2 && args[0] == "check":
		report, err := stt.Check(args[1])
		if err == nil {
			fmt.Println(report)
		}
		return err
	}
	return errors.New("usage: pipit-stt [check FOLDER]")
}
