// Package settings is the contract between config.toml and the services: its
// sections, their defaults and their ranges. Only the launcher reads the file;
// it hands each service its own section.
//
// A `range` tag gives a number's bounds, and a `choices` tag a string's values.
// A field that is not in the file (`toml:"-"`) is filled in by the launcher.
package settings

import (
	"fmt"
	"time"
)

// File is the whole of config.toml.
type File struct {
	Offline       bool                      `toml:"offline"`
	Launcher      Launcher                  `toml:"launcher"`
	Agent         Agent                     `toml:"agent"`
	LLM           LLM                       `toml:"llm"`
	Embed         Embed                     `toml:"embed"`
	Reader        Reader                    `toml:"reader"`
	STT           STT                       `toml:"stt"`
	Whisper       Whisper                   `toml:"whisper"`
	TTS           TTS                       `toml:"tts"`
	Piper         Piper                     `toml:"piper"`
	Voice         Voice                     `toml:"voice"`
	Tools         Tools                     `toml:"tools"`
	Schedule      Schedule                  `toml:"schedule"`
	Swarm         Swarm                     `toml:"swarm"`
	Feeds         Feeds                     `toml:"feeds"`
	Page          Page                      `toml:"page"`
	Weather       Weather                   `toml:"weather"`
	Web           Web                       `toml:"web"`
	Mail          Mail                      `toml:"mail"`
	HomeAssistant HomeAssistant             `toml:"home_assistant"`
	Notes         Notes                     `toml:"notes"`
	Calendar      Calendar                  `toml:"calendar"`
	Plugins       map[string]map[string]any `toml:"plugins"`
}

// Default is what an empty file gives.
func Default() File {
	return File{
		Launcher: defaultLauncher(),
		Agent:    defaultAgent(),
		LLM:      defaultLLM(),
		TTS:      defaultTTS(),
		Voice:    defaultVoice(),
		Tools:    defaultTools(),
		Schedule: Schedule{WakeLock: WakeLockKeep},
		Feeds:    defaultFeeds(),
		Page:     defaultPage(),
		Weather:  defaultWeather(),
		Web:      defaultWeb(),
		Mail:     defaultMail(),
	}
}

// Duration is written as "90s" or "5m". It is a struct so that a bare number,
// which would be nanoseconds, is refused.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf(`%q is not a length of time: write it like "90s" or "5m"`, text)
	}
	d.Duration = parsed
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Model is an installed model that the launcher chose for a service.
type Model struct {
	Name string
	Path string
}
