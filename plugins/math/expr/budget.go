package expr

import (
	"context"
	"sync"
	"sync/atomic"
)

// The limits of size. The largest number has about 30,000 digits.
const (
	maxBits  = 100_000
	maxNodes = 50_000
	maxTerms = 5_000
)

// Error is why an expression has no value, or was given up. Its text is a key for the reply.
type Error string

func (e Error) Error() string { return string(e) }

// The errors that constructors panic with.
const (
	ErrDivision  Error = "division_by_zero"
	ErrNotReal   Error = "not_real"
	ErrUndefined Error = "undefined"
	ErrTooLarge  Error = "too_large"
	ErrTooSlow   Error = "too_slow"
	ErrUnsolved  Error = "unsolved"
)

// One piece of work runs at a time, so that every constructor can see its deadline without being passed it.
var (
	working sync.Mutex
	expired atomic.Bool
)

// Run does work, and stops it when the context ends.
func Run(ctx context.Context, work func()) (err error) {
	working.Lock()
	defer working.Unlock()
	flagged := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		expired.Store(true)
		close(flagged)
	})
	defer func() {
		if !stop() {
			<-flagged
		}
		expired.Store(false)
		err = caught(recover())
	}()
	work()
	return nil
}

// Try does one step of the work in Run, and returns its Error. The deadline passes through.
func Try(step func()) (err error) {
	defer func() {
		if err = caught(recover()); err != nil {
			Poll()
		}
	}()
	step()
	return nil
}

// Attempt is Try for a step with a result, which is nil if it failed.
func Attempt(step func() *Expr) (result *Expr) {
	_ = Try(func() { result = step() })
	return result
}

func caught(panicked any) error {
	if panicked == nil {
		return nil
	}
	if err, ok := panicked.(Error); ok {
		return err
	}
	panic(panicked)
}

// Poll gives up if the deadline has passed. Long loops that build no expression call it.
func Poll() {
	if expired.Load() {
		panic(ErrTooSlow)
	}
}
