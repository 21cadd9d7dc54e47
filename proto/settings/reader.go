package settings

// Reader is the [reader] section. Each model is an installed one's name or a
// file that pipit has converted; empty takes the best one installed.
type Reader struct {
	Model    string `toml:"model"`
	Reranker string `toml:"reranker"`

	Active         Model `toml:"-"`
	ActiveReranker Model `toml:"-"`
}
