package agent

import (
	"slices"

	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
)

// The most certain first.
var sourcesByCertainty = []agentv1.Source{
	agentv1.Source_SOURCE_NONE, agentv1.Source_SOURCE_TOOL, agentv1.Source_SOURCE_DOCUMENT, agentv1.Source_SOURCE_MODEL,
}

// credit notes where a part of the reply came from. The answer names the least certain of its sources.
func (t *turn) credit(source agentv1.Source) {
	if slices.Index(sourcesByCertainty, source) > slices.Index(sourcesByCertainty, t.answer.Source) {
		t.answer.Source = source
	}
}

func sourceOf(outcome *pluginv1.Outcome) agentv1.Source {
	switch outcome.GetSource() {
	case pluginv1.Source_SOURCE_MODEL:
		return agentv1.Source_SOURCE_MODEL
	case pluginv1.Source_SOURCE_DOCUMENT:
		return agentv1.Source_SOURCE_DOCUMENT
	default:
		return agentv1.Source_SOURCE_TOOL
	}
}
