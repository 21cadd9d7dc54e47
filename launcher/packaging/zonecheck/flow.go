package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var (
	giveLocalTime = []string{"Now", "Unix", "UnixMilli", "UnixMicro"}
	keepZone      = []string{"Add", "Round", "Truncate"}
	dependOnZone  = []string{
		"AddDate", "Clock", "Date", "Day", "Format", "AppendFormat", "Hour", "ISOWeek", "Location", "Minute", "Month", "String", "Weekday", "Year", "YearDay", "Zone",
	}
)

// flow knows which variables, fields, parameters and results may hold a time in Go's local zone.
type flow struct {
	*program
	origins map[types.Object]token.Pos // where each one's time was made
}

func newFlow(code *program) flow {
	f := flow{code, map[types.Object]token.Pos{}}
	for known := -1; known < len(f.origins); {
		known = len(f.origins)
		for _, file := range f.files {
			f.spread(file, nil)
		}
	}
	return f
}

// spread follows each move of a value under a node, which is in a function with those results.
func (f flow) spread(root ast.Node, results *types.Tuple) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Body != nil {
				f.spread(node.Body, f.info.Defs[node.Name].(*types.Func).Signature().Results())
			}
			return false
		case *ast.FuncLit:
			f.spread(node.Body, f.info.TypeOf(node).(*types.Signature).Results())
			return false
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				f.move(f.holder(target), node.Rhs, i)
			}
		case *ast.ValueSpec:
			for i, name := range node.Names {
				f.move(f.holder(name), node.Values, i)
			}
		case *ast.ReturnStmt:
			for i := range results.Len() {
				f.move(results.At(i), node.Results, i)
			}
		case *ast.CallExpr:
			if callee, ok := f.holder(node.Fun).(*types.Func); ok {
				parameters := callee.Origin().Signature().Params()
				for i := range parameters.Len() {
					f.move(parameters.At(i), node.Args, i)
				}
			}
		case *ast.CompositeLit:
			f.fillFields(node)
		}
		return true
	})
}

func (f flow) fillFields(literal *ast.CompositeLit) {
	fields, ok := f.info.TypeOf(literal).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i, element := range literal.Elts {
		if named, ok := element.(*ast.KeyValueExpr); ok {
			f.move(f.holder(named.Key), []ast.Expr{named.Value}, 0)
		} else {
			f.move(fields.Field(i), literal.Elts, i)
		}
	}
}

// move gives the target one of the values, which may all be the results of one call.
func (f flow) move(target types.Object, values []ast.Expr, index int) {
	var origin token.Pos
	if len(values) == 1 {
		origin = f.origin(values[0], index)
	} else if index < len(values) {
		origin = f.origin(values[index], 0)
	}
	if origin.IsValid() && target != nil && !f.origins[target].IsValid() {
		f.origins[target] = origin
	}
}

// holder is what an expression names. An element stands for its whole slice or map.
func (f flow) holder(expression ast.Expr) types.Object {
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return f.info.ObjectOf(e)
	case *ast.SelectorExpr:
		return f.holder(e.Sel)
	case *ast.IndexExpr:
		return f.holder(e.X)
	case *ast.StarExpr:
		return f.holder(e.X)
	case *ast.UnaryExpr:
		return f.holder(e.X)
	}
	return nil
}

// origin is where an expression's local time was made, if it may have one. Of a call it takes the given result.
func (f flow) origin(expression ast.Expr, result int) token.Pos {
	call, isCall := ast.Unparen(expression).(*ast.CallExpr)
	if !isCall {
		if result > 0 {
			return token.NoPos
		}
		return f.origins[f.holder(expression)]
	}
	callee, ok := f.holder(call.Fun).(*types.Func)
	if !ok || result >= callee.Signature().Results().Len() {
		return token.NoPos
	}
	if receiver := f.receiverOf(call, keepZone); receiver != nil {
		return f.origin(receiver, 0)
	}
	if isOfTime(callee) && callee.Signature().Recv() == nil && slices.Contains(giveLocalTime, callee.Name()) {
		return call.Pos()
	}
	return f.origins[callee.Origin().Signature().Results().At(result)]
}

func isOfTime(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == "time"
}

// receiverOf gives the time on which one of the methods is called, or nil.
func (f flow) receiverOf(call *ast.CallExpr, methods []string) ast.Expr {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !isOfTime(f.holder(method)) || !slices.Contains(methods, method.Sel.Name) {
		return nil
	}
	return method.X
}

// writesOffset reports a layout such as RFC 3339, which names the same moment in any zone.
func (f flow) writesOffset(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(argument ast.Expr) bool {
		layout := f.info.Types[argument].Value
		return layout != nil && layout.Kind() == constant.String && strings.Contains(constant.StringVal(layout), "Z07")
	})
}

func (f flow) findings() (all []string) {
	reported, compared := map[token.Pos]bool{}, map[ast.Expr]bool{}
	report := func(at token.Pos, what string) {
		if !reported[at] {
			reported[at] = true
			all = append(all, fmt.Sprintf("%s: %s; on Android that is UTC, so use package wallclock", f.positions.Position(at), what))
		}
	}
	for _, file := range f.files {
		if file.Name.Name == "wallclock" {
			continue
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				if node.Sel.Name == "Local" && isOfTime(f.holder(node)) {
					report(node.Pos(), "this is Go's local zone")
				}
			case *ast.BinaryExpr:
				compared[node.X], compared[node.Y] = true, true
			case *ast.CallExpr:
				receiver := f.receiverOf(node, dependOnZone)
				onlyAsksWhichZone := compared[node] && f.receiverOf(node, []string{"Location"}) != nil
				if receiver == nil || onlyAsksWhichZone || f.writesOffset(node) {
					continue
				}
				if origin := f.origin(receiver, 0); origin.IsValid() {
					report(origin, fmt.Sprintf("this time is read in Go's local zone at %s", f.positions.Position(node.Pos())))
				}
			}
		}
	}
	return all
}
