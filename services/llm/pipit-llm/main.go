// Pipit-llm is the one executable that links llama.cpp. Without arguments it is
// the llm service, and with `embed` or `reader` that service. Its other subcommands serve
// `pipit models`, `pipit status` and `pipit bench`.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"pipit/services/embed"
	"pipit/services/llm"
	"pipit/services/llm/convert"
	"pipit/services/llm/llama"
	"pipit/services/llm/shape"
	"pipit/services/platform/lifecycle"
	"pipit/services/reader"
)

func main() { lifecycle.Exit(run(os.Args[1:])) }

func run(args []string) error {
	switch {
	case len(args) == 0:
		return lifecycle.Run(llm.Register)
	case len(args) == 1 && args[0] == "embed":
		return lifecycle.Run(embed.Register)
	case len(args) == 1 && args[0] == "reader":
		return lifecycle.Run(reader.Register)
	case len(args) == 2 && args[0] == "check-reader":
		return printReport(reader.Check(args[1]))
	case len(args) == 1 && args[0] == "features":
		fmt.Println(strings.Join(llama.Features(), " "))
		return nil
	case len(args) == 2 && args[0] == "check":
		return check(args[1])
	case len(args) == 3 && args[0] == "random-qwen":
		return shape.WriteFullQwen(args[1], args[2])
	case len(args) == 4 && args[0] == "convert":
		return convert.Folder(args[1], args[2], args[3])
	}
	return errors.New("usage: pipit-llm [embed | reader | features | check MODEL.gguf | check-reader MODEL.gguf | convert FOLDER OUT.gguf QUANTISATION | random-qwen LLAMA_SOURCE OUT.gguf]")
}

func check(path string) error {
	pools, err := llama.Pools(path)
	if err != nil {
		return err
	}
	run := llm.Check
	if pools {
		run = embed.Check
	}
	return printReport(run(path))
}

func printReport(report string, err error) error {
	if err == nil {
		fmt.Println(report)
	}
	return err
}
