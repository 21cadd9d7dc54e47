// Pipit-llm is the one executable that links llama.cpp. Without arguments it is
// the llm service; its subcommands serve `pipit models` and `pipit status`.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"pipit/proto/rpc"
	"pipit/services/llm"
	"pipit/services/llm/convert"
	"pipit/services/llm/llama"
)

func main() { rpc.Exit(run(os.Args[1:])) }

func run(args []string) error {
	switch {
	case len(args) == 0:
		return rpc.Run(llm.Register)
	case len(args) == 1 && args[0] == "features":
		fmt.Println(strings.Join(llama.Features(), " "))
		return nil
	case len(args) == 2 && args[0] == "check":
		report, err := llm.Check(args[1])
		if err == nil {
			fmt.Println(report)
		}
		return err
	case len(args) == 4 && args[0] == "convert":
		return convert.Folder(args[1], args[2], args[3])
	}
	return errors.New("usage: pipit-llm [features | check MODEL.gguf | convert FOLDER OUT.gguf QUANTISATION]")
}
