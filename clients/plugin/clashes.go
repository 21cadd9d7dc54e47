package plugin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
)

// clashes routes every tool's own ways of asking with the new plugin in place, and reports those that go astray.
func (k Kit) clashes(manifest *pluginv1.Manifest, others []*pluginv1.Manifest) (found []string) {
	all := append(slices.Clone(others), manifest)
	route, _ := k.Patterns(all)
	ours, _ := k.Patterns(all[len(others):])
	isOurs := func(action string) bool {
		return slices.ContainsFunc(manifest.Actions, func(a *pluginv1.Action) bool { return a.Name == action })
	}
	wording := newWording()
	for _, plugin := range all {
		for _, action := range plugin.Actions {
			for _, request := range wording.requests(action) {
				if plugin != manifest && ours(request) == "" {
					continue // much quicker to learn than where it does go
				}
				taker := route(request)
				if taker == "" || isOurs(taker) == (plugin == manifest) {
					continue
				}
				if plugin == manifest {
					found = append(found, fmt.Sprintf("%s would not get %q, which is a request for %s", action.Name, request, taker))
				} else {
					found = append(found, fmt.Sprintf("%s would steal %q from %s", taker, request, action.Name))
				}
				break
			}
		}
	}
	return found
}

// wording makes sentences of patterns and marked examples.
type wording struct{ group, value *regexp.Regexp }

func newWording() wording {
	return wording{regexp.MustCompile(`[(\[][^()\[\]]*[)\]]`), regexp.MustCompile(`\{(\w+)([:=][^}]*)?\}`)}
}

var usualValues = map[string]string{
	"duration": "ten minutes", "number": "five", "switch": "on", "when": "tomorrow at six", "place": "Paris", "contact": "Sam", "app": "camera", "name": "Sam",
}

// requests gives an action's examples, and the plainest sentence of each of its patterns.
func (w wording) requests(action *pluginv1.Action) (all []string) {
	schema, err := params.Parse(action.ParamsSchema)
	if err != nil {
		return nil
	}
	for i, text := range slices.Concat(action.Patterns, action.Examples) {
		for i < len(action.Patterns) && w.group.MatchString(text) {
			text = w.group.ReplaceAllStringFunc(text, func(group string) string {
				if group[0] == '[' {
					return ""
				}
				first, _, _ := strings.Cut(group[1:len(group)-1], "|")
				return first
			})
		}
		text = w.value.ReplaceAllStringFunc(text, func(mark string) string {
			parts := w.value.FindStringSubmatch(mark)
			if words, said := strings.CutPrefix(parts[2], ":"); said {
				return words
			} else if parts[2] != "" {
				return ""
			}
			if property := schema.Properties[parts[1]]; property != nil && len(property.Enum) > 0 {
				return fmt.Sprint(property.Enum[0])
			}
			return cmp.Or(usualValues[schema.Slot(parts[1])], "apples")
		})
		all = append(all, strings.Join(strings.Fields(text), " "))
	}
	return all
}
