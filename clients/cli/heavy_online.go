package cli

func init() { heavyCommands["web"] = "Serve the chat and console page, on this device only" }
