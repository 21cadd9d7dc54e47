package rpc

// The go-plugin handshake between the tools service and a plugin.
const (
	PluginProtocol    = 1
	PluginCookieName  = "PIPIT_PLUGIN"
	PluginCookieValue = "tool"
)

// The environment variables that a plugin is given.
const (
	PluginSocketsVariable  = "PIPIT_SOCKETS"  // the folder of the services' sockets
	PluginSettingsVariable = "PIPIT_SETTINGS" // its own settings, as JSON
	PluginDataVariable     = "PIPIT_DATA"     // a folder of its own
)

// PluginNamesSuffix ends the name of a file in a plugin's data folder that lists
// names for the router and the recogniser, one on each line.
const PluginNamesSuffix = ".names.txt"

// PluginServerSuffix ends the name of a file among the user's plugins that defines an MCP server.
const PluginServerSuffix = ".mcp"
