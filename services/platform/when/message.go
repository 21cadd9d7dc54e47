package when

import (
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	schedulev1 "pipit/proto/pipit/schedule/v1"
)

// Message is the rule as the schedule service takes it.
func (r Rule) Message() *schedulev1.Rule {
	m := &schedulev1.Rule{
		Start: timestamppb.New(r.Start), Floating: r.Floating,
		Every: uint32(r.Repeat.Every), Unit: schedulev1.Unit(r.Repeat.Unit), Days: uint32(r.Repeat.Days), Nth: int32(r.Repeat.Nth),
	}
	if r.Repeat.KeepsHours() {
		m.HoursFrom, m.HoursTo = durationpb.New(r.Repeat.From), durationpb.New(r.Repeat.To)
	}
	if !r.Until.IsZero() {
		m.Until = timestamppb.New(r.Until)
	}
	for _, skip := range r.Skips {
		m.Skips = append(m.Skips, &schedulev1.Skip{From: timestamppb.New(skip.From), To: timestamppb.New(skip.To)})
	}
	return m
}

// RuleFrom is the reverse of Message.
func RuleFrom(m *schedulev1.Rule) Rule {
	r := Rule{Start: m.GetStart().AsTime(), Floating: m.GetFloating(), Repeat: Repeat{
		Every: int(m.GetEvery()), Unit: Unit(m.GetUnit()), Days: Days(m.GetDays()) & EveryDay, Nth: int(m.GetNth()),
		From: m.GetHoursFrom().AsDuration(), To: m.GetHoursTo().AsDuration(),
	}}
	if m.GetUntil() != nil {
		r.Until = m.Until.AsTime()
	}
	for _, skip := range m.GetSkips() {
		r.Skips = append(r.Skips, Stretch{skip.From.AsTime(), skip.To.AsTime()})
	}
	return r
}
