// Package expr holds real-valued expressions in a canonical form.
//
// Expressions are immutable, and made only by constructors that simplify as they go, so
// equal forms compare equal. An odd root of a negative number is the real one.
// A constructor panics with an Error where there is no value, or the work is too large;
// Run and Try turn that into an ordinary error.
package expr

import (
	"cmp"
	"hash/maphash"
	"math"
	"math/big"
	"slices"
)

// Op is the kind of an expression.
type Op uint8

// The kinds, in the order that Compare sorts them.
const (
	Number   Op = iota // Rat
	Constant           // Name: pi or e
	Symbol             // Name
	Power              // Args: the base and the exponent
	Product            // Args: a number first, if there is one
	Sum                // Args: the same
	Function           // Name, and one of Args
)

// Expr is an expression. Its fields must not be changed.
type Expr struct {
	Op   Op
	Name string
	Rat  *big.Rat
	Args []*Expr

	positive bool    // of a symbol: it is known to be
	symbols  uint64  // a bit for each symbol within, shared where names collide
	size     int     // nodes, counting repeats
	hash     uint64  // of the whole tree
	float    float64 // of a number or constant
}

// Common values.
var (
	Zero     = newNumber(big.NewRat(0, 1))
	One      = newNumber(big.NewRat(1, 1))
	Two      = newNumber(big.NewRat(2, 1))
	MinusOne = newNumber(big.NewRat(-1, 1))
	Half     = newNumber(big.NewRat(1, 2))
	Pi       = &Expr{Op: Constant, Name: "pi", size: 1, hash: 1, float: math.Pi}
	E        = &Expr{Op: Constant, Name: "e", size: 1, hash: 2, float: math.E}
)

var seed = maphash.MakeSeed()

func mix(hash, more uint64) uint64 {
	hash = (hash ^ more) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

// Var is a real variable.
func Var(name string) *Expr {
	hash := maphash.String(seed, name)
	return &Expr{Op: Symbol, Name: name, size: 1, hash: hash, symbols: 1 << (hash % 64)}
}

// PositiveVar is a variable that is known to be above zero. It differs from Var of the same name.
func PositiveVar(name string) *Expr {
	v := Var(name)
	v.positive, v.hash = true, mix(v.hash, 1)
	return v
}

func node(op Op, name string, args ...*Expr) *Expr {
	Poll()
	e := &Expr{Op: op, Name: name, Args: args, size: 1, hash: uint64(op)}
	if name != "" {
		e.hash = maphash.String(seed, name)
	}
	for _, arg := range args {
		e.size, e.symbols, e.hash = e.size+arg.size, e.symbols|arg.symbols, mix(e.hash, arg.hash)
	}
	if e.size > maxNodes {
		panic(ErrTooLarge)
	}
	return e
}

// Size counts the nodes.
func (e *Expr) Size() int { return e.size }

// Hash is the same for equal expressions.
func (e *Expr) Hash() uint64 { return e.hash }

// Equal tells whether the forms are the same. The values may be equal when they are not.
func (e *Expr) Equal(other *Expr) bool {
	return e == other || e.hash == other.hash && Compare(e, other) == 0
}

// Compare is a total order on forms.
func Compare(a, b *Expr) int {
	switch {
	case a == b:
		return 0
	case a.Op != b.Op:
		return cmp.Compare(a.Op, b.Op)
	case a.Op == Number:
		if a.float != b.float {
			return cmp.Compare(a.float, b.float)
		}
		if a.Rat.Num().Cmp(b.Rat.Num()) == 0 && a.Rat.Denom().Cmp(b.Rat.Denom()) == 0 {
			return 0
		}
		return a.Rat.Cmp(b.Rat)
	case a.Name != b.Name:
		return cmp.Compare(a.Name, b.Name)
	case a.positive != b.positive:
		if a.positive {
			return 1
		}
		return -1
	}
	return slices.CompareFunc(a.Args, b.Args, Compare)
}

// Is tells whether it is a call of one of these functions.
func (e *Expr) Is(names ...string) bool { return e.Op == Function && slices.Contains(names, e.Name) }

// Arg is a function's argument.
func (e *Expr) Arg() *Expr { return e.Args[0] }

// IsConstant tells whether it has no symbol in it.
func (e *Expr) IsConstant() bool { return e.symbols == 0 }

// Has tells whether part occurs in it.
func (e *Expr) Has(part *Expr) bool {
	if e.symbols&part.symbols != part.symbols || e.size < part.size {
		return false
	}
	if e.Equal(part) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Has(part) {
			return true
		}
	}
	return false
}

// Terms are what it is the sum of.
func (e *Expr) Terms() []*Expr {
	if e.Op == Sum {
		return slices.Clip(e.Args)
	}
	return []*Expr{e}
}

// Factors are what it is the product of.
func (e *Expr) Factors() []*Expr {
	if e.Op == Product {
		return slices.Clip(e.Args)
	}
	return []*Expr{e}
}

// AsPower sees anything as a power, if only the first.
func (e *Expr) AsPower() (base, exponent *Expr) {
	if e.Op == Power {
		return e.Args[0], e.Args[1]
	}
	return e, One
}

// Coefficient parts the leading number from the rest.
func (e *Expr) Coefficient() (number, rest *Expr) {
	switch {
	case e.Op == Number:
		return e, One
	case e.Op != Product || e.Args[0].Op != Number:
		return One, e
	case len(e.Args) == 2:
		return e.Args[0], e.Args[1]
	}
	return e.Args[0], node(Product, "", e.Args[1:]...)
}

// Split parts the factors that pass a test from those that do not.
func (e *Expr) Split(test func(*Expr) bool) (passed, rest *Expr) {
	var yes, no []*Expr
	for _, factor := range e.Factors() {
		if test(factor) {
			yes = append(yes, factor)
		} else {
			no = append(no, factor)
		}
	}
	return gather(Product, yes, One), gather(Product, no, One)
}

// Separate parts the factors that are free of x from those that depend on it.
func (e *Expr) Separate(x *Expr) (free, dependent *Expr) {
	return e.Split(func(factor *Expr) bool { return !factor.Has(x) })
}

// gather joins arguments that are already canonical together.
func gather(op Op, args []*Expr, empty *Expr) *Expr {
	switch len(args) {
	case 0:
		return empty
	case 1:
		return args[0]
	}
	return node(op, "", args...)
}
