package when

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	schedulev1 "pipit/proto/pipit/schedule/v1"
)

// Message is the rule as the schedule service takes it.
func (r Rule) Message() *schedulev1.Rule {
	return &schedulev1.Rule{
		Start: timestamppb.New(r.Start), Floating: r.Floating,
		Every: uint32(r.Repeat.Every), Unit: schedulev1.Unit(r.Repeat.Unit), Days: uint32(r.Repeat.Days),
	}
}

// RuleFrom is the reverse of Message.
func RuleFrom(m *schedulev1.Rule) Rule {
	return Rule{m.GetStart().AsTime(), m.GetFloating(), Repeat{int(m.GetEvery()), Unit(m.GetUnit()), Days(m.GetDays()) & EveryDay}}
}
