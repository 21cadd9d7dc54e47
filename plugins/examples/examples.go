// Package examples holds a plugin in Go, one in Python and one in TOML. `pipit plugin new` starts from them.
package examples

import "embed"

// Files is the examples in Go and TOML.
//
//go:embed dice/*.go disk.toml
var Files embed.FS
