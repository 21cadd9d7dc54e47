package cli

func init() { heavyCommands["plugin"] = "Write, check, add and remove plugins of your own" }
