package feeds

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	"pipit/clients/cli"
	feedsv1 "pipit/proto/pipit/feeds/v1"
)

func alertCommand() *cobra.Command {
	command := &cobra.Command{Use: "alert [NAME]", Short: "Add, list and remove alerts", Args: cobra.MaximumNArgs(1),
		Long: "Adds a rule for each condition that is given. With none, it lists the rules and the alerts that fired last.",
		Example: `  pipit feeds alert bitcoin --above 70000 --below 50000
  pipit feeds alert bitcoin --move 5 --within 1h
  pipit feeds alert room --anomaly --silent 30m
  pipit feeds alert --rm 3`}
	var above, below, move *float64
	var within, silent, cooldown *durationpb.Duration
	numberFlag(command, &above, "above", "when it goes above this")
	numberFlag(command, &below, "below", "when it goes below this")
	numberFlag(command, &move, "move", "when it moves by this many percent, either way")
	lengthFlag(command, &within, "within", "the time that the move may take (default 1d)")
	lengthFlag(command, &silent, "silent", "when it gives no reading for this long")
	lengthFlag(command, &cooldown, "cooldown", "the least time between two alerts of a rule (default: the setting, 10m)")
	anomaly := command.Flags().Bool("anomaly", false, "when it jumps far more than usual")
	remove := command.Flags().Uint32("rm", 0, "remove the rule with this `number`")
	asJSON := cli.JSONFlag(command)
	command.RunE = calling(func(ctx context.Context, feeds client, args []string) error {
		var rules []*feedsv1.Rule
		add := func(wanted bool, kind string, level *float64, period *durationpb.Duration) {
			if rule := (&feedsv1.Rule{Feed: first(args), Kind: kind, Period: period, Cooldown: cooldown}); wanted {
				if rules = append(rules, rule); level != nil {
					rule.Level = *level
				}
			}
		}
		add(above != nil, "above", above, nil)
		add(below != nil, "below", below, nil)
		add(move != nil, "move", move, within)
		add(*anomaly, "anomaly", nil, nil)
		add(silent != nil, "silent", nil, silent)
		removing := command.Flags().Changed("rm")
		switch {
		case within != nil && move == nil, cooldown != nil && rules == nil:
			return cli.Usage("--within goes with --move, and --cooldown with a condition")
		case rules != nil && (len(args) == 0 || removing):
			return cli.Usage("a new rule needs the feed's name, and no --rm")
		case removing:
			_, err := feeds.RemoveAlert(ctx, &feedsv1.RemoveAlertRequest{Id: *remove})
			return err
		case rules != nil:
			return addRules(ctx, feeds, rules, *asJSON)
		}
		return listAlerts(ctx, feeds, first(args), *asJSON)
	})
	return command
}

func addRules(ctx context.Context, feeds client, rules []*feedsv1.Rule, asJSON bool) error {
	for i, rule := range rules {
		added, err := feeds.AddAlert(ctx, &feedsv1.AddAlertRequest{Rule: rule})
		if err != nil {
			return err
		}
		if rules[i] = added.Rule; !asJSON {
			say("Rule %d: when %s.", added.Rule.Id, added.Rule.Text)
		}
		if added.Rule.Tripped {
			cli.Note("that is so already, and rule %d waits for the next time", added.Rule.Id)
		}
	}
	if asJSON {
		return printJSON(&feedsv1.ListAlertsResponse{Rules: rules})
	}
	return nil
}

func stateOf(rule *feedsv1.Rule) string {
	switch {
	case rule.Tripped:
		return "tripped"
	case rule.CoolingUntil != nil:
		return "cooling down"
	}
	return "armed"
}

func listAlerts(ctx context.Context, feeds client, name string, asJSON bool) error {
	listed, err := feeds.ListAlerts(ctx, &feedsv1.ListAlertsRequest{Name: name})
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(listed)
	}
	rows := [][]string{{"RULE", "WHEN", "COOL-DOWN", "STATE"}}
	for _, rule := range listed.Rules {
		rows = append(rows, []string{fmt.Sprint(rule.Id), rule.Text, short(rule.Cooldown), stateOf(rule)})
	}
	err = cli.PrintTable(rows)
	if len(listed.Fired) > 0 {
		fmt.Println()
	}
	for _, alert := range listed.Fired {
		say("%s  %s", when(alert.Time), alert.Text)
	}
	return err
}
