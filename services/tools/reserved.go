package tools

import (
	"slices"
	"strings"

	pluginv1 "pipit/proto/pipit/plugin/v1"
)

// Only the names of the first release are reserved. A user's plugin may have had any
// other before pipit did, so a newer built-in plugin or action gives way to it.
const (
	reservedPlugins = "clock feeds lists mail math phone text weather web"
	reservedActions = `add_to_list calculate cancel_alarm cancel_reminder cancel_timer control_media convert_units get_battery get_location
		get_report get_time get_timer get_weather list_alarms list_reminders make_call open_app read_list read_mail read_sms remove_from_list
		search_web send_mail send_sms set_alarm set_brightness set_reminder set_timer set_torch set_volume speak summarize toggle_wifi
		translate update_timer`
)

func isReserved(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// givingWay is what remains of a built-in plugin beside one of the user's, or nil.
func givingWay(builtin, own *pluginv1.Manifest) *pluginv1.Manifest {
	if builtin == nil || builtin.Name == own.GetName() && !isReserved(reservedPlugins, builtin.Name) {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(builtin.Actions), func(action *pluginv1.Action) bool {
		taken := slices.ContainsFunc(own.GetActions(), func(other *pluginv1.Action) bool { return other.Name == action.Name })
		return taken && !isReserved(reservedActions, action.Name)
	})
	return &pluginv1.Manifest{Name: builtin.Name, Uses: builtin.Uses, Actions: kept}
}

// Beside gives the plugins that a new one would have to fit in with, and reports whether its name is reserved.
func (f Folder) Beside(added *pluginv1.Manifest, installed []*pluginv1.Manifest) (others []*pluginv1.Manifest, reserved bool) {
	own := f.Checksums()
	for _, other := range installed {
		_, isOwn := own[other.Name]
		if !isOwn && !isReserved(reservedPlugins, other.Name) {
			continue
		}
		if !isOwn {
			other = givingWay(other, added)
		}
		if other.Name != added.GetName() {
			others = append(others, other)
		}
	}
	return others, isReserved(reservedPlugins, added.GetName())
}
