package cli

func init() {
	heavyCommands["setup"] = "Prepare this machine step by step; run it again to carry on"
	heavyCommands["doctor"] = "Check everything that pipit needs, and say how to fix it"
	heavyCommands["config"] = "Read and change settings"
	heavyCommands["boot"] = "Start pipit with the machine"
}
