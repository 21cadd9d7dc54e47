package home

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

//go:embed en.devices.toml
var deviceWords []byte

// kind is a sort of device that people name without its own name: "the lights". en.devices.toml describes its fields.
type kind struct {
	One, Many    []string
	Holds, Named []string
	Mode         string
}

type vocabulary struct {
	Kinds   []kind
	Guarded []string
	Numbers []string
	// States words a state: by "class.state", or else by the state alone.
	States map[string]string
	Units  map[string]string
	// Replies are shared by the actions.
	Replies map[string]string
}

var english = sync.OnceValue(func() (v vocabulary) {
	if err := toml.Unmarshal(deviceWords, &v); err != nil {
		panic(err)
	}
	return v
})

// key is a name as it is said: "Lamp #2" is "lamp two".
func key(name string) string {
	said := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
	for i, word := range said {
		if word[0] > '9' {
			continue
		}
		if number, err := strconv.Atoi(word); err == nil && number < len(english().Numbers) {
			said[i] = english().Numbers[number]
		}
	}
	return strings.Join(said, " ")
}

func (k kind) nouns() []string { return slices.Concat(k.One, k.Many) }

func (d device) isOneOf(sorts []string) bool {
	return slices.Contains(sorts, d.domain()) || slices.Contains(sorts, d.domain()+"."+d.Class)
}

func (d device) hasWord(nouns []string) bool {
	return slices.ContainsFunc(d.names(), func(name string) bool {
		said := " " + key(name) + " "
		return slices.ContainsFunc(nouns, func(noun string) bool { return strings.Contains(said, " "+noun+" ") })
	})
}

// endsWith gives the words of a name before one of the nouns: "desk" for the Desk Lamp.
func endsWith(name string, nouns []string) (before string, found bool) {
	said := " " + key(name)
	for _, noun := range nouns {
		if before, found := strings.CutSuffix(said, " "+noun); found {
			return strings.TrimSpace(before), true
		}
	}
	return "", false
}

// has takes a plug called Desk Lamp for a light, but not one called Light Sensor.
func (k kind) has(d device) bool {
	if d.isOneOf(k.Holds) {
		return k.Mode == "" || slices.Contains(d.Modes, k.Mode)
	}
	return d.isOneOf(k.Named) && slices.ContainsFunc(d.names(), func(name string) bool {
		_, found := endsWith(name, k.nouns())
		return found
	})
}

// variants are a device's names with another noun of its kind: "desk light" for the Desk Lamp, and for the light called Desk.
func (d device) variants() (all []string) {
	for _, k := range english().Kinds {
		if k.Mode != "" || !k.has(d) {
			continue
		}
		for _, name := range d.names() {
			before, found := endsWith(name, k.nouns())
			if !found {
				before = key(name)
			}
			for _, noun := range k.nouns() {
				if before != "" {
					all = append(all, before+" "+noun)
				}
			}
		}
	}
	return all
}

// sayable lists every way to name a device of the domains, other than with its area.
func (h *house) sayable(domains []string) (names []string) {
	pool := h.inDomains(domains)
	seen, count := map[string]bool{}, map[string]int{}
	add := func(more ...string) {
		for _, name := range more {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	for _, k := range english().Kinds {
		if domains == nil || slices.ContainsFunc(slices.Concat(k.Holds, k.Named), func(sort string) bool { return slices.Contains(domains, domainOf(sort)) }) {
			add(k.nouns()...)
		}
	}
	for _, d := range h.Devices {
		count[strings.ToLower(d.Name)]++
	}
	for _, d := range pool {
		add(d.variants()...)
	}
	// Of names that are said alike the router gives the last, so the user's own spelling comes last.
	for _, d := range pool {
		if count[strings.ToLower(d.Name)] > 1 {
			add(h.withRoom(d))
		}
		for _, name := range d.names() {
			if strings.ContainsAny(name, "0123456789") {
				add(key(name))
			}
			add(name)
		}
	}
	return names
}

// match is the devices that some words name.
type match struct {
	devices []device
	// several holds if the words mean all of them, and inArea if they name a place.
	several, inArea bool
	mode            string // that "the heating" is to be put in
}

// find goes by a device's own name, then by an area and the rest, then by a kind, and last by a name's variants.
func (h *house) find(said string, pool []device) match {
	named := those(pool, func(d device) bool {
		return slices.ContainsFunc(d.names(), func(name string) bool { return key(name) == said })
	})
	if named != nil {
		return match{devices: named}
	}
	for _, a := range h.Areas {
		for _, name := range a.Names {
			rest, found := strings.CutPrefix(said, key(name)+" ")
			if !found {
				continue
			}
			if within := h.find(rest, a.holding(pool)); within.devices != nil {
				within.inArea = true
				return within
			}
		}
	}
	for _, k := range english().Kinds {
		if slices.Contains(k.nouns(), said) {
			if devices := those(pool, k.has); devices != nil {
				return match{devices: devices, several: slices.Contains(k.Many, said), mode: k.Mode}
			}
		}
	}
	return match{devices: those(pool, func(d device) bool { return slices.Contains(d.variants(), said) })}
}

func (a area) holding(pool []device) []device {
	return those(pool, func(d device) bool { return slices.Contains(a.IDs, d.Area) })
}
