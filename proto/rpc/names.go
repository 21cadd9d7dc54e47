package rpc

// PluginNamesSuffix ends the name of a file in a plugin's data folder that lists
// names for the recogniser to listen for, one on each line.
const PluginNamesSuffix = ".names.txt"
