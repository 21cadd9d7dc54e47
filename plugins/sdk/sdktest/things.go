package sdktest

import pluginv1 "pipit/proto/pipit/plugin/v1"

// Things lists what an action offers to the Today view.
func (h *Host) Things(action string) []*pluginv1.Group {
	h.t.Helper()
	offered, err := h.server.Things(h.t.Context(), &pluginv1.ThingsRequest{Action: action})
	if err != nil {
		h.t.Fatalf("the things of %s: %v", action, err)
	}
	return offered.Groups
}

// Remove does what a tap on a thing's button does, confirming it if need be.
func (h *Host) Remove(thing *pluginv1.Thing) Answer {
	h.t.Helper()
	if thing.Removal == nil {
		h.t.Fatalf("%q cannot be removed", thing.Title)
	}
	call := &pluginv1.CallRequest{Action: thing.Removal.Action, Resolved: thing.Removal.Resolved}
	return h.Commit(Answer{ReadBack: thing.Removal.ReadBack, call: call})
}
