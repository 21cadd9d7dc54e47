package sdk

import "pipit/services/platform/namefile"

// KeepNames tells the router and the recogniser what the user calls their things of one kind: KeepNames(call.DataFolder(),
// "bed", beds) writes bed.names.txt. Call it with all of them whenever they may have changed; if they have not, it writes nothing.
func KeepNames(dataFolder, noun string, names []string) { namefile.Keep(dataFolder, noun, names) }
