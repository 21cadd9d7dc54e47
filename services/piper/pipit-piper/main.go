// Pipit-piper is the one executable that loads ONNX Runtime. Without arguments it is the
// piper service; `check` serves `pipit models`, and `runtime` serves `pipit doctor`.
package main

import (
	"errors"
	"fmt"
	"os"

	"pipit/services/piper"
	"pipit/services/platform/lifecycle"
)

func main() { lifecycle.Exit(run(os.Args[1:])) }

func run(args []string) error {
	switch {
	case len(args) == 0:
		return lifecycle.Run(piper.Register)
	case len(args) == 1 && args[0] == "runtime":
		return piper.StartRuntime()
	case len(args) == 2 && args[0] == "check":
		report, err := piper.Check(args[1])
		if err == nil {
			fmt.Println(report)
		}
		return err
	}
	return errors.New("usage: pipit-piper [runtime | check VOICE.onnx]")
}
