package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// program is the module's own code, type-checked as one, so that a name is the same object in every package.
type program struct {
	positions *token.FileSet
	files     []*ast.File
	info      *types.Info

	own      map[string]*types.Package
	compiled types.Importer
}

func (p *program) Import(path string) (*types.Package, error) {
	if own := p.own[path]; own != nil {
		return own, nil
	}
	return p.compiled.Import(path)
}

type listedPackage struct {
	ImportPath, Dir, Export string
	CompiledGoFiles         []string
	Module                  struct{ Main bool }
}

func load(patterns []string) (*program, error) {
	list := exec.Command("go", append([]string{"list", "-deps", "-export", "-compiled", "-json=ImportPath,Dir,Export,CompiledGoFiles,Module"}, patterns...)...)
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return nil, err
	}
	p := &program{positions: token.NewFileSet(), own: map[string]*types.Package{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	exports := map[string]string{}
	p.compiled = importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); { // each comes after all that it imports
		var listed listedPackage
		if err := packages.Decode(&listed); err != nil {
			return nil, err
		}
		exports[listed.ImportPath] = listed.Export
		if !listed.Module.Main {
			continue
		}
		if err := p.add(listed); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *program) add(listed listedPackage) (err error) {
	var files []*ast.File
	for _, path := range listed.CompiledGoFiles {
		if !filepath.IsAbs(path) {
			path = filepath.Join(listed.Dir, path)
		}
		file, err := parser.ParseFile(p.positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	p.files = append(p.files, files...)
	p.own[listed.ImportPath], err = (&types.Config{Importer: p}).Check(listed.ImportPath, p.positions, files, p.info)
	return err
}
