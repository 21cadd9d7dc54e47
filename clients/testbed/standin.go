package testbed

import (
	"os"
	"path/filepath"
	"strings"
)

// StandIn puts a shell script first on the instance's PATH. Call it after OnPhone, and before the first command.
func (p *Pipit) StandIn(program, script string) {
	folder, path := p.t.TempDir(), ""
	if err := os.WriteFile(filepath.Join(folder, program), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		p.t.Fatal(err)
	}
	for _, variable := range p.Env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			path = value
		}
	}
	p.Env = append(p.Env, "PATH="+folder+":"+path)
}
