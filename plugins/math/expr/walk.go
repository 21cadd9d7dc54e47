package expr

import "slices"

// Map rebuilds an expression from its changed arguments.
func (e *Expr) Map(change func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, arg := range e.Args {
		changed := change(arg)
		if changed != arg && args == nil {
			args = slices.Clone(e.Args)
		}
		if args != nil {
			args[i] = changed
		}
	}
	switch {
	case args == nil:
		return e
	case e.Op == Sum:
		return Add(args...)
	case e.Op == Product:
		return Mul(args...)
	case e.Op == Power:
		return Pow(args[0], args[1])
	}
	return Call(e.Name, args[0])
}

// MapTerms is the sum of its changed terms.
func (e *Expr) MapTerms(change func(*Expr) *Expr) *Expr {
	if e.Op == Sum {
		return e.Map(change)
	}
	return change(e)
}

// Varying is the sum of its terms that depend on x.
func (e *Expr) Varying(x *Expr) *Expr {
	return e.MapTerms(func(term *Expr) *Expr {
		if term.Has(x) {
			return term
		}
		return Zero
	})
}

// Rewrite applies a rule to every part, from the leaves up.
func (e *Expr) Rewrite(rule func(*Expr) *Expr) *Expr {
	return rule(e.Map(func(arg *Expr) *Expr { return arg.Rewrite(rule) }))
}

// Replace puts one thing for each occurrence of another.
func (e *Expr) Replace(old, with *Expr) *Expr {
	switch {
	case e.symbols&old.symbols != old.symbols || e.size < old.size:
		return e
	case e.Equal(old):
		return with
	}
	return e.Map(func(arg *Expr) *Expr { return arg.Replace(old, with) })
}

// Find lists the distinct parts that pass a test, outer ones first.
func (e *Expr) Find(test func(*Expr) bool) []*Expr {
	var found []*Expr
	var visit func(*Expr)
	visit = func(part *Expr) {
		if test(part) && !slices.ContainsFunc(found, part.Equal) {
			Poll()
			found = append(found, part)
		}
		for _, arg := range part.Args {
			visit(arg)
		}
	}
	visit(e)
	return found
}

// Any tells whether some part passes a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(test) })
}

// Calls tells whether one of these functions occurs in it.
func (e *Expr) Calls(names ...string) bool {
	return e.Any(func(part *Expr) bool { return part.Is(names...) })
}

// Symbols lists its variables in order.
func (e *Expr) Symbols() []*Expr {
	found := e.Find(func(part *Expr) bool { return part.Op == Symbol })
	slices.SortFunc(found, Compare)
	return found
}

// Expand multiplies out products and whole powers of sums, but not within functions, roots or denominators.
func Expand(e *Expr) *Expr {
	switch e.Op {
	case Sum:
		return e.Map(Expand)
	case Product:
		if !slices.ContainsFunc(e.Args, expandable) {
			return e
		}
		sums, product := e.Split(expandable)
		for _, factor := range sums.Factors() {
			product = Distribute(product, Expand(factor))
		}
		return product
	case Power:
		if !expandable(e) {
			return e
		}
		n, small := e.Args[1].Small()
		if !small {
			panic(ErrTooLarge)
		}
		base := Expand(e.Args[0])
		product := base
		for range n - 1 {
			product = Distribute(product, base)
		}
		return product
	}
	return e
}

func expandable(e *Expr) bool {
	base, exponent := e.AsPower()
	return base.Op == Sum && exponent.IsInteger() && !exponent.IsNegative()
}

// Distribute multiplies two expanded sums term by term.
func Distribute(a, b *Expr) *Expr {
	left, right := a.Terms(), b.Terms()
	if len(left)*len(right) > maxTerms {
		panic(ErrTooLarge)
	}
	terms := make([]*Expr, 0, len(left)*len(right))
	for _, l := range left {
		for _, r := range right {
			terms = append(terms, Expand(Mul(l, r))) // two roots may have made a sum
		}
	}
	return Add(terms...)
}

// Derive is the derivative with respect to a symbol.
func Derive(e, x *Expr) *Expr {
	if !e.Has(x) {
		return Zero
	}
	switch e.Op {
	case Sum:
		return e.Map(func(term *Expr) *Expr { return Derive(term, x) })
	case Product:
		var terms []*Expr
		for i, factor := range e.Args {
			if factor.Has(x) {
				factors := slices.Clone(e.Args)
				factors[i] = Derive(factor, x)
				terms = append(terms, Mul(factors...))
			}
		}
		return Add(terms...)
	case Power:
		base, exponent := e.AsPower()
		if !exponent.Has(x) {
			return Mul(exponent, Pow(base, Sub(exponent, One)), Derive(base, x))
		}
		return Mul(e, Derive(Mul(exponent, Ln(base)), x))
	case Function:
		inner := e.Arg()
		if e.Is("ln") && inner.Is("abs") {
			return Div(Derive(inner.Arg(), x), inner.Arg())
		}
		return Mul(functions()[e.Name].derivative(inner), Derive(inner, x))
	}
	return One
}
