package settings

import "time"

// The policies for unloading the chat model.
const (
	UnloadAfterTask = "task"
	UnloadWhenIdle  = "idle"
	UnloadNever     = "never"
)

// LLM is the [llm] section.
type LLM struct {
	// Model is an installed model's name or a GGUF file; empty takes the best one installed.
	Model  string   `toml:"model"`
	Unload string   `toml:"unload" choices:"task idle never"`
	Idle   Duration `toml:"idle"`
	// CPUs pins the model; empty finds the big cores.
	CPUs []int `toml:"cpus"`
	// Threads is capped by the CPUs that can be used; 0 takes one for each.
	Threads int `toml:"threads" range:"0 256"`
	Context int `toml:"context" range:"512 131072"`
	// MemoryMB is what the service may hold; 0 follows the model. The service is handed the limit in effect.
	MemoryMB int `toml:"memory_mb" range:"0 1048576"`
	// Endpoint is an OpenAI-compatible server on the user's own network, to use whenever it can be reached; empty uses the local model alone.
	Endpoint      string `toml:"endpoint"`
	EndpointModel string `toml:"endpoint_model"`
	// EndpointKeyFile holds the server's key, which is no setting, since `pipit config get` prints those.
	EndpointKeyFile string `toml:"endpoint_key_file"`

	Active Model `toml:"-"`
}

func defaultLLM() LLM {
	return LLM{Unload: UnloadWhenIdle, Idle: Duration{time.Minute}, Context: 2048}
}
