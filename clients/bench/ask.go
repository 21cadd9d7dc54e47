package bench

import "context"

func askSuite(ctx context.Context, r *run) error {
	box, err := r.sandbox("")
	if err != nil {
		return err
	}
	for _, request := range []struct{ name, text string }{{"get_time", "what time is it"}, {"set_timer", "set a timer for two hours"}} {
		var cold, warm []float64
		for range 15 {
			if err := box.do(ctx, "down"); err != nil {
				return err
			}
			for i := range 8 {
				_, millis, err := box.pipit(ctx, "ask", request.text)
				if err != nil {
					return err
				}
				if i == 0 {
					cold = append(cold, millis)
				} else {
					warm = append(warm, millis)
				}
			}
		}
		r.report(measure{Name: request.name + ", warm, median", Value: median(warm), Unit: "ms"}.atMost(25))
		r.report(measure{Name: request.name + ", nothing running, median", Value: median(cold), Unit: "ms"}.atMost(150))
	}
	return nil
}
