// Pipit-bench holds the benchmarks, which `pipit bench` hands over to it. It is built beside pipit, and never installed.
package main

import (
	"errors"
	"os"

	"pipit/clients/bench"
	"pipit/clients/cli"
	"pipit/services/platform/lifecycle"
)

func main() {
	if len(os.Args) < 2 || os.Args[1] != cli.HeavyArgument {
		lifecycle.Exit(errors.New("run the benchmarks with `pipit bench`"))
	}
	os.Exit(cli.Main(os.Args[2:], bench.Command()))
}
