package cli

func init() {
	heavyCommands["config"] = "Read and change settings"
	heavyCommands["boot"] = "Start pipit with the machine"
}
