package cli

func init() { heavyCommands["feeds"] = "Follow prices and sensors, with reports and alerts" }
