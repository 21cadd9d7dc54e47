package feeds

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
)

// checkpointEvery is about how many readings lie between saved states, and so how many one transaction replays.
const checkpointEvery = 32768

// checkpoint is a fold as it stood after one reading.
type checkpoint struct {
	fold           analysis.Fold
	through, count int64
}

// loadCheckpoint gives the agent's last state from before a time.
func loadCheckpoint(db database, feed int64, agent string, before int64) (checkpoint, error) {
	c := checkpoint{fold: newFold(agent), through: series.Start}
	var state []byte
	err := db.QueryRow(`SELECT through, count, state FROM checkpoints WHERE feed = ? AND agent = ? AND through < ? ORDER BY through DESC LIMIT 1`,
		feed, agent, before).Scan(&c.through, &c.count, &state)
	if err == nil {
		_, err = binary.Decode(state, binary.LittleEndian, c.fold)
	}
	return c, orNone(err)
}

// replay is one agent's step through a change.
type replay struct {
	checkpoint
	tx      *queue.Tx
	feed    int64
	agent   string
	changed change
}

// rewind goes back to the last state that the change leaves true.
func rewind(tx *queue.Tx, m queue.Message, agent string) (r replay, err error) {
	r = replay{tx: tx, feed: m.Feed, agent: agent}
	if r.changed, _, err = unpack[change](m.Body); err != nil {
		return r, err
	}
	if r.checkpoint, err = loadCheckpoint(tx, m.Feed, agent, r.changed.From); err != nil {
		return r, err
	}
	outdated, err := selectAll(tx, func(through *int64) []any { return []any{through} },
		`DELETE FROM checkpoints WHERE feed = ? AND agent = ? AND through > ? RETURNING through`, m.Feed, agent, r.through)
	// A message that was set aside and retried may be older than what has been done since.
	r.changed.Through = slices.Max(append(outdated, r.changed.Through))
	return r, err
}

// advance hands points to add and saves the state. Unless that finished the change, the message stays for another step.
func (r *replay) advance(layer series.Layer, add func([]series.Point) error) (finished bool, err error) {
	start := r.checkpoint
	finished = true
	for points, err := range (series.Series{DB: r.tx, Feed: r.feed, Layer: layer}).Read(r.through+1, r.changed.Through) {
		if err == nil {
			err = add(points)
		}
		if err != nil {
			return false, err
		}
		r.through, r.count = points[len(points)-1].Time, r.count+int64(len(points))
		if r.count-start.count >= checkpointEvery {
			finished = false
			r.tx.Continue(pack(change{r.through + 1, r.changed.Through, r.changed.LiveFrom}))
			break
		}
	}
	if r.tx.Readings = int(r.count - start.count); r.tx.Readings == 0 {
		return true, nil
	}
	state, err := binary.Append(nil, binary.LittleEndian, r.fold)
	if err != nil {
		return false, err
	}
	if start.count > 0 && start.count/checkpointEvery == r.count/checkpointEvery {
		return finished, r.tx.Do(`UPDATE checkpoints SET through = ?, count = ?, state = ? WHERE feed = ? AND agent = ? AND through = ?`,
			r.through, r.count, state, r.feed, r.agent, start.through)
	}
	return finished, r.tx.Do(`INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?)`, r.feed, r.agent, r.through, r.count, state)
}

// transform keeps the transformed layer in step with the ordered one, and passes each step on to the analysers.
func (s *swarm) transform(_ context.Context, m queue.Message) (queue.Commit, error) {
	return func(tx *queue.Tx) error {
		r, err := rewind(tx, m, agentTransform)
		if err != nil {
			return err
		}
		// What lies between the checkpoint and the change comes out the same, unless order has been there meanwhile.
		from := r.through + 1
		transformed := series.Series{DB: tx, Feed: m.Feed, Layer: series.Transformed}
		if err := transformed.DropFrom(from); err != nil {
			return err
		}
		finished, err := r.advance(series.Ordered, func(points []series.Point) error {
			r.fold.Add(points)
			_, err := transformed.Merge(points)
			return err
		})
		if err == nil && finished && r.changed.LiveFrom == series.End && tx.Readings > 1 {
			// After one live reading these two wait until somebody asks.
			err = tx.Nudge(m.Feed, agentCorrelation, agentCharts)
		}
		return errors.Join(err, tx.Post(m.Feed, 0, pack(change{from, r.through, r.changed.LiveFrom}), analysers...))
	}, nil
}

func (s *swarm) analyser(agent string) func(context.Context, queue.Message) (queue.Commit, error) {
	return func(_ context.Context, m queue.Message) (queue.Commit, error) {
		return func(tx *queue.Tx) error {
			r, err := rewind(tx, m, agent)
			if err != nil {
				return err
			}
			var jumps []series.Point
			finished, err := r.advance(series.Transformed, func(points []series.Point) error {
				finder, finds := r.fold.(*analysis.Anomalies)
				if !finds {
					r.fold.Add(points)
					return nil
				}
				for _, found := range finder.Find(points) {
					if found.Time >= r.changed.LiveFrom {
						jumps = append(jumps, series.Point{Time: found.Time, Value: found.Previous}, series.Point{Time: found.Time, Value: found.Value})
					}
				}
				return nil
			})
			if err == nil && len(jumps) > 0 {
				err = tx.Post(m.Feed, len(jumps)/2, series.Encode(pack(news{Anomalies: true}), jumps), agentAlerts)
			}
			if err == nil && finished {
				err = tx.Nudge(m.Feed, agentSummary)
			}
			return err
		}, nil
	}
}

func (s *swarm) correlate(_ context.Context, m queue.Message) (queue.Commit, error) {
	return func(tx *queue.Tx) error {
		f, err := feedByID(tx, m.Feed)
		if err != nil {
			return err
		}
		part := &feedsv1.Report{}
		if part.Correlations, err = s.correlations(tx, f); err != nil {
			return err
		}
		for _, c := range part.Correlations {
			tx.Readings += 2 * int(c.Periods)
		}
		return errors.Join(saveOutput(tx, f.id, agentCorrelation, part), tx.Nudge(f.id, agentSummary))
	}, nil
}

func (s *swarm) correlations(db database, f feed) (all []*feedsv1.Correlation, err error) {
	own, err := analysis.Pace(series.Series{DB: db, Feed: f.id})
	if err != nil {
		return nil, err
	}
	others, err := selectFeeds(db, `WHERE id != ? ORDER BY key`, f.id)
	for _, other := range others {
		paced, err := analysis.Pace(series.Series{DB: db, Feed: other.id})
		if err != nil {
			return nil, err
		}
		if c, err := analysis.Correlate(own, paced, s.zone(f.zone)); err != nil {
			return nil, err
		} else if c != nil {
			c.Feed = other.name
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, func(a, b *feedsv1.Correlation) int {
		return cmp.Compare(math.Abs(b.Coefficient), math.Abs(a.Coefficient))
	})
	return all, err
}
