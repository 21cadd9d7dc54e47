package tools

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"strings"
	"sync"
	"time"

	"pipit/services/platform/explain"
	"pipit/services/platform/memory"
)

const (
	// What a user's plugin may print while it runs, and what one answer may hold.
	mostOutput = 8 << 20
	mostAnswer = 1 << 20
	// A built-in one's answer may fill a gRPC message.
	mostBuiltinAnswer = 4 << 20
	memoryPoll        = 100 * time.Millisecond
)

// watchMemory ends ctx, with the reason, if the process outgrows the limit.
func watchMemory(ctx context.Context, pid, megabytes int, end context.CancelCauseFunc) {
	ticker := time.NewTicker(memoryPoll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		switch resident := memory.Resident(pid); {
		case resident == 0:
			return
		case resident > int64(megabytes)*1e6:
			end(fmt.Errorf("it outgrew its %d MB of memory", megabytes))
		}
	}
}

// chatter takes what a plugin prints, and keeps only the line that may explain its end.
type chatter struct {
	end context.CancelCauseFunc

	mu    sync.Mutex
	total int
	last  string
}

func (c *chatter) Write(printed []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.total += len(printed); c.total > mostOutput {
		c.end(fmt.Errorf("it flooded its output, past the limit of %d MiB", mostOutput>>20))
	}
	if bytes.HasPrefix(printed, []byte(explain.LogPrefix)) {
		log.Printf("%.400s", bytes.TrimSpace(printed))
		return len(printed), nil
	}
	// Go's reason comes before its stack, and Python's after.
	if line := bytes.TrimSpace(printed); len(line) > 0 && !strings.HasPrefix(c.last, "panic: ") {
		c.last = strings.ToValidUTF8(string(line[:min(len(line), 200)]), "?")
	}
	return len(printed), nil
}

func (c *chatter) lastWords() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == "" {
		return ""
	}
	return fmt.Sprintf(" (it said: %s)", c.last)
}
