// Package feeds is the service that takes readings from their sources to reports and alerts, through 17 agents with
// durable inboxes. It need not stay running: the launcher starts it for the next poll.
//
// # The agents
//
//	acquire  api (JSON), page (CSS selectors), local (files and commands)
//	prepare  clean, validate, order, transform, one after another
//	analyse  statistics, trend, regression, risk, anomalies, correlation, side by side
//	report   summary, charts, alerts, digest
//
// They are goroutines, and their inboxes are rows in feeds.db (package queue). A kill loses nothing and repeats nothing.
// A flat battery can lose the last live readings, but not an import that has returned. A message that fails three times
// is set aside, and the feed's report is marked as pending.
//
// Correlation and charts run after an import and when a report is asked for, not for each live reading. A report compares
// its feed with every other, so a digest's time grows with the square of their number.
//
// # A report's figures
//
// Package analysis works them out, and templates word them. No model is used.
//
//   - A gap is an interval 1.5 times as long as all but one of the 15 before it.
//   - A return is the change as a share of the reading before. There is none after a gap, or after a value of zero or less.
//   - The trend is rising or falling when the means of the last 10 and 50 readings differ by half the deviation of those 50.
//   - The regression is least squares on time. Its prediction interval assumes independent errors, which prices seldom have.
//   - Volatility is the deviation of the returns, for one reading and not annualised.
//   - An anomaly is a change more than 6 deviations from the last 50 or so, and more than 3 times the smallest step.
//     There is none in the first 20 readings, or after a gap.
//   - Correlations are Pearson's, over the last 1,000 periods at the slower feed's pace. They need 10.
//   - A reading is stale once it is older than 15 minutes and than twice the feed's interval.
package feeds
