package feeds

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/services/feeds/queue"
	"pipit/services/platform/explain"
	"pipit/services/platform/termux"
)

// stale is the age at which an alert is no longer said aloud, as if it were news.
const stale = 10 * time.Minute

// deliver tells the stored alerts in one way, whenever it is woken.
func (s *swarm) deliver(ctx context.Context, woken signal, hold func() func(), next func(context.Context) (more bool, err error)) {
	for ctx.Err() == nil {
		release := hold()
		more, err := next(ctx)
		if release(); err != nil && !errors.Is(err, sql.ErrNoRows) {
			log.Printf("alerts are held up: %v", err)
		}
		if !more || err != nil {
			select {
			case <-woken:
			case <-ctx.Done():
			}
		}
	}
}

func (s *swarm) untold(way string) (id, at int64, text string, err error) {
	err = s.db.QueryRow(`SELECT id, at, text FROM alerts WHERE (NOT notified OR NOT spoken) AND NOT `+way+` ORDER BY id LIMIT 1`).Scan(&id, &at, &text)
	return id, at, text, err
}

// notifyNext marks afterwards: a repeat after a kill has the same id, and replaces the first.
func (s *swarm) notifyNext(ctx context.Context) (bool, error) {
	id, _, text, err := s.untold("notified")
	if err != nil {
		return false, err
	}
	failure := termux.Notify(ctx, fmt.Sprint("pipit-feeds-", id), "pipit", text)
	if failure != nil && ctx.Err() != nil {
		return false, nil
	} else if failure != nil && !errors.Is(failure, termux.ErrNoPhone) {
		s.events.Publish("NOTIFICATION FAILURE", failure.Error(), 0)
	}
	_, err = s.db.Exec(`UPDATE alerts SET notified = 1 WHERE id = ?`, id)
	return true, err
}

// speakNext marks beforehand, since what has been said cannot be replaced.
func (s *swarm) speakNext(ctx context.Context, tts ttsv1.TtsServiceClient) (bool, error) {
	id, at, text, err := s.untold("spoken")
	if err != nil {
		return false, err
	}
	if _, err = s.db.Exec(`UPDATE alerts SET spoken = 1 WHERE id = ?`, id); err != nil || time.Since(time.UnixMicro(at)) > stale {
		return true, err
	}
	if _, failure := tts.Speak(ctx, &ttsv1.SpeakRequest{Text: text, Priority: ttsv1.Priority_PRIORITY_UNPROMPTED}); failure != nil {
		s.events.Publish("ALERT SILENT", explain.Error(failure), 0)
	}
	return true, nil
}

// watchers are the open Follow calls, each with the feed that it wants or 0 for all.
type watchers struct {
	mu   sync.Mutex
	open map[chan *feedsv1.FollowResponse]int64
}

// add gives a channel that is closed if its reader falls too far behind.
func (w *watchers) add(feed int64) (_ <-chan *feedsv1.FollowResponse, remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		w.open = map[chan *feedsv1.FollowResponse]int64{}
	}
	news := make(chan *feedsv1.FollowResponse, 1024)
	w.open[news] = feed
	return news, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.open, news)
	}
}

func (w *watchers) any() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.open) > 0
}

func (w *watchers) send(feed int64, item *feedsv1.FollowResponse) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for news, wanted := range w.open {
		if wanted == 0 || wanted == feed {
			select {
			case news <- item:
			default:
				close(news)
				delete(w.open, news)
			}
		}
	}
}

// announce tells the watchers how the feed stands once the transaction has committed.
func (s *swarm) announce(tx *queue.Tx, id int64) error {
	if !s.watchers.any() {
		return nil
	}
	f, err := feedByID(tx, id)
	if err != nil {
		return err
	}
	described, err := s.describe(tx, f)
	tx.After(func() {
		s.watchers.send(id, &feedsv1.FollowResponse{News: &feedsv1.FollowResponse_Feed{Feed: described}})
	})
	return err
}
