package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/child"
	"pipit/services/platform/explain"
	"pipit/services/platform/tomltext"
)

const (
	commandSuffix = ".toml"
	// A reply is for listening to.
	mostCommandOutput = 64 << 10
)

// commandAction is one table of a plugin that is declared in TOML.
type commandAction struct {
	Description string
	Effect      string
	Network     bool
	Command     []string
	Reply       string
	// Exits words exit codes that are an answer, and Failures those that are not.
	Exits, Failures map[string]string
	Patterns, Hints []string
	Examples        []string
	Params          map[string]struct {
		Type, Slot, Question string
		Choices              []string
		Default              any
	}
}

// commands is such a plugin. It needs no process but the command's own.
type commands struct {
	manifest *pluginv1.Manifest
	actions  map[string]commandAction
	process  *process
}

func readCommands(path string, p *process) (*commands, error) {
	text, err := tomltext.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &commands{manifest: &pluginv1.Manifest{Name: p.name}, process: p}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&c.actions); err != nil {
		return nil, explainMistake(text, err)
	}
	for _, name := range slices.Sorted(maps.Keys(c.actions)) {
		described, err := c.actions[name].describe(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		c.manifest.Actions = append(c.manifest.Actions, described)
	}
	return c, nil
}

// explainMistake keeps Go's types out of the decoder's complaints.
func explainMistake(text []byte, err error) error {
	wrong, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	line, _ := wrong.Position()
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown {
		return fmt.Errorf("line %d: there is no key %q", line, strings.Join(wrong.Key(), "."))
	}
	switch complaint := wrong.Error(); {
	case !strings.Contains(complaint, "cannot decode"):
		return tomltext.Mistake(text, wrong)
	case strings.Contains(complaint, "[]string") && !strings.Contains(complaint, "map["):
		return fmt.Errorf(`line %d: it must be a list of texts, like ["du", "-sh"]`, line)
	case strings.HasSuffix(complaint, "commandAction"):
		return fmt.Errorf("line %d: an action begins with its name in brackets, like [folder_size]", line)
	}
	return fmt.Errorf("line %d: its value is of the wrong kind", line)
}

// doubts finds what would make a command fail, or run without what the user said.
func (c *commands) doubts() (found []string) {
	for _, name := range slices.Sorted(maps.Keys(c.actions)) {
		a := c.actions[name]
		program := fromHome(a.Command[0])
		if strings.Contains(program, "/") && !filepath.IsAbs(program) {
			program = filepath.Join(os.Getenv("HOME"), program)
		}
		if _, err := exec.LookPath(program); err != nil {
			found = append(found, fmt.Sprintf("%s: there is no program %q; the program and each argument are texts of their own", name, a.Command[0]))
		}
		for _, param := range slices.Sorted(maps.Keys(a.Params)) {
			if !mentions(strings.Join(slices.Concat(a.Command, []string{a.Reply}), " "), param) {
				found = append(found, fmt.Sprintf("%s: neither its command nor its reply has {%s}", name, param))
			}
		}
	}
	return found
}

// fromHome expands the ~ that a shell would have. It is for the plugin's own words, never for a value.
func fromHome(word string) string {
	if strings.HasPrefix(word, "~/") {
		return os.Getenv("HOME") + word[1:]
	}
	return word
}

var shells = []string{"sh", "bash", "dash", "zsh", "ash", "ksh", "fish", "su"}

func (a commandAction) describe(name string) (*pluginv1.Action, error) {
	effect, known := pluginv1.Effect_value["EFFECT_"+strings.ToUpper(cmp.Or(a.Effect, "unspecified"))]
	if !known {
		return nil, errors.New("the effect is read, local, outward or destructive")
	}
	if len(a.Command) == 0 {
		return nil, errors.New("it needs a command: a list of the program and its arguments")
	}
	if err := a.checkExits(); err != nil {
		return nil, err
	}
	properties, required := map[string]any{}, []string{}
	for _, param := range slices.Sorted(maps.Keys(a.Params)) {
		declared := a.Params[param]
		property := map[string]any{"type": cmp.Or(declared.Type, "string"), params.SlotKey: declared.Slot, params.QuestionKey: declared.Question}
		if !slices.Contains([]any{"string", "integer", "number", "boolean"}, property["type"]) {
			return nil, fmt.Errorf("the type of %s is string, integer, number or boolean", param)
		}
		if declared.Choices != nil {
			property["enum"] = declared.Choices
		}
		if properties[param] = property; declared.Default == nil {
			required = append(required, param)
		}
		for i, arg := range a.Command {
			if err := checkQuoting(arg, param); err != nil {
				return nil, err
			}
			script := i > 1 && strings.HasPrefix(a.Command[i-1], "-") && strings.HasSuffix(a.Command[i-1], "c") &&
				slices.ContainsFunc(a.Command[:i], func(word string) bool { return slices.Contains(shells, filepath.Base(word)) })
			if mentions(arg, param) && (i == 0 || script) {
				return nil, fmt.Errorf(`{%s} would be run as a program or a script: pass it as an argument, which a script reads as "$1"`, param)
			}
		}
	}
	schema, err := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return &pluginv1.Action{
		Name: name, Description: a.Description, Effect: pluginv1.Effect(effect), Network: a.Network,
		ParamsSchema: string(schema), Patterns: a.Patterns, Hints: a.Hints, Examples: a.Examples,
	}, err
}

func (c *commands) arguments(name string, values map[string]any) (a commandAction, args []string, err error) {
	a, known := c.actions[name]
	if !known {
		return a, nil, status.Errorf(codes.NotFound, "plugin %s has no action %q", c.manifest.Name, name)
	}
	for _, template := range a.Command {
		arg := a.filler(values, escapeFor(template)).Replace(fromHome(template))
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(template, "-") && !slices.Contains(args, "--") {
			return a, nil, status.Errorf(codes.FailedPrecondition, "%q would be read as an option of %s", arg, a.Command[0])
		}
		args = append(args, arg)
	}
	return a, args, nil
}

func (c *commands) Describe(context.Context, *pluginv1.DescribeRequest, ...grpc.CallOption) (*pluginv1.DescribeResponse, error) {
	return &pluginv1.DescribeResponse{Manifest: c.manifest}, nil
}

func (c *commands) Resolve(_ context.Context, request *pluginv1.ResolveRequest, _ ...grpc.CallOption) (*pluginv1.ResolveResponse, error) {
	_, _, err := c.arguments(request.Action, request.Params.AsMap())
	return &pluginv1.ResolveResponse{Resolved: request.Params}, err
}

func (c *commands) Call(ctx context.Context, request *pluginv1.CallRequest, _ ...grpc.CallOption) (*pluginv1.CallResponse, error) {
	values := request.Resolved.AsMap()
	a, args, err := c.arguments(request.Action, values)
	if err != nil {
		return nil, err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	output, stderr := &capped{end: end}, &chatter{end: end}
	cmd := child.Command(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = output, stderr
	if info, err := os.Stat(os.Getenv("HOME")); err == nil && info.IsDir() {
		cmd.Dir = os.Getenv("HOME") // where "Downloads" means what the user does
	}
	if cmd.Env, err = c.process.env(); err == nil {
		err = child.Start(cmd)
	}
	if err == nil {
		go watchMemory(ctx, cmd.Process.Pid, c.process.memoryMB, end)
		err = cmd.Wait()
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the %s plugin %w: %v", c.manifest.Name, errPluginDied, context.Cause(ctx).Error())
	}
	if child.WasKilled(err) {
		return nil, fmt.Errorf("the command %s %w: %v%s", args[0], errPluginDied, err.Error(), stderr.lastWords())
	}
	text := strings.ToValidUTF8(strings.TrimSpace(string(output.kept)), "?")
	code := strconv.Itoa(cmd.ProcessState.ExitCode())
	wording, isAnswer := a.Exits[code]
	switch {
	case a.Failures[code] != "":
		return nil, status.Error(codes.FailedPrecondition, a.filler(values, asItIs).Replace(a.Failures[code]))
	case isAnswer:
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // a program that it left running may keep its output open
		return nil, explain.Statusf(codes.FailedPrecondition, "the command %s failed: %v%s", args[0], err, stderr.lastWords())
	default:
		wording = cmp.Or(a.Reply, "{output}")
	}
	reply, err := a.word(wording, values, text)
	if err != nil {
		return nil, explain.Statusf(codes.Internal, "the command %s ran, but %v", args[0], err)
	}
	result, err := rpc.ToStruct(map[string]any{"output": text, "exit_code": cmd.ProcessState.ExitCode()})
	return &pluginv1.CallResponse{Outcome: &pluginv1.Outcome{Reply: cmp.Or(reply, "I ran "+request.Action+"."), Result: result, Untrusted: text != ""}}, err
}

type capped struct {
	end  context.CancelCauseFunc
	kept []byte
}

func (c *capped) Write(printed []byte) (int, error) {
	if len(c.kept)+len(printed) > mostCommandOutput {
		c.end(fmt.Errorf("it flooded its output, past the limit of %d KiB", mostCommandOutput>>10))
	} else {
		c.kept = append(c.kept, printed...)
	}
	return len(printed), nil
}
