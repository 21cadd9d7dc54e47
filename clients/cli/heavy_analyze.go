package cli

func init() {
	heavyCommands["analyze"] = "Find a text's sentiment, topics, keywords and summary; answer questions; translate"
}
