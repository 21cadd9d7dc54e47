package swarm

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/settings"
	"pipit/services/swarm/roles"
)

//go:embed roster.toml
var builtinRoster []byte

// roster is the roles that have workers, by name.
type roster map[string]rostered

type rostered struct {
	workers int
	run     roles.Role
}

func newRoster(changes map[string]settings.Role) (roster, error) {
	var all map[string]settings.Role
	if err := toml.Unmarshal(builtinRoster, &all); err != nil {
		return nil, err
	}
	maps.Copy(all, changes)
	r := roster{}
	for name, role := range all {
		entry, builtin := rostered{1, roles.Builtin[name]}, roles.Builtin[name] != nil
		if role.Workers != nil {
			entry.workers = *role.Workers
		}
		var problem string
		switch {
		case entry.workers < 0 || entry.workers > roles.MostWorkers:
			problem = fmt.Sprintf("workers must be from 0 to %d", roles.MostWorkers)
		case name == roles.Reading || builtin && role.Prompt+role.Schema != "":
			problem = "this role is built in: give one with a prompt another name"
		case !builtin && role.Prompt == "":
			problem = "a role of your own needs a prompt"
		case role.Schema != "" && !json.Valid([]byte(role.Schema)):
			problem = "its schema is not JSON"
		case !builtin:
			entry.run = roles.Custom(name, role.Prompt, role.Schema)
		}
		if problem != "" {
			return nil, fmt.Errorf("config.toml, [swarm.roles.%s]: %s", name, problem)
		}
		if entry.workers > 0 {
			r[name] = entry
		}
	}
	return r, nil
}

func (r roster) names() []string { return slices.Sorted(maps.Keys(r)) }

// rolesFor gives the roles that a request calls for.
func (r roster) rolesFor(request *swarmv1.SubmitRequest) ([]string, error) {
	names := slices.Clone(request.Roles)
	if len(names) == 0 {
		names = slices.DeleteFunc(r.names(), func(name string) bool { return name == "answers" || name == "translation" })
	}
	if len(request.Questions) > 0 {
		names = append(names, "answers")
	} else if slices.Contains(names, "answers") {
		return nil, errors.New("answers need a question")
	}
	if request.To != "" {
		names = append(names, "translation")
	}
	for _, name := range names {
		if _, ok := r[name]; !ok {
			return nil, fmt.Errorf("no worker has the role %q; the roles are %s", name, strings.Join(r.names(), ", "))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
