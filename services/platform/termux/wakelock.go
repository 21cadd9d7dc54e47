package termux

import (
	"bytes"
	"context"
	"time"
)

// The scripts start a Java VM.
const wakeLockTimeout = 30 * time.Second

// WakeLock keeps the phone's CPU running with the screen off. It may be repeated.
// All of Termux shares one lock, which is not counted, and no command tells whether it is held.
func WakeLock(ctx context.Context) error { return switchWakeLock(ctx, "termux-wake-lock") }

// WakeUnlock drops that lock, whoever took it.
func WakeUnlock(ctx context.Context) error { return switchWakeLock(ctx, "termux-wake-unlock") }

func switchWakeLock(ctx context.Context, command string) error {
	ctx, cancel := context.WithTimeout(ctx, wakeLockTimeout)
	defer cancel()
	_, errorOutput, err := run(ctx, "", command)
	if bytes.Contains(errorOutput, []byte("Failed to")) { // the script then exits 0
		return complaint(command, errorOutput)
	}
	return err
}
