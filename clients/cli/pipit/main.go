// Pipit is the command line. It is kept thin, so that it starts in milliseconds.
package main

import (
	"os"

	"pipit/clients/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
