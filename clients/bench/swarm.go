package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/platform/sentence"
)

// A text of each label, long enough to use every role, so that what is derived once for a model is there before the timing.
const swarmWarmUp = "The new bridge opened in May. I love it, and the view is wonderful. Buses cross it every ten minutes."

// peerTask is one part of the report, with the most tokens that it may take.
type peerTask struct {
	instruction string
	tokens      int
}

func peerTasks(questions []string) []peerTask {
	tasks := []peerTask{
		{"Is the text positive, negative or neutral? Answer in one word.", 2},
		{"Name its three topics, separated by commas.", 16},
		{"List eight of its keywords, separated by commas.", 24},
		{summaryInstruction, 64},
	}
	for _, question := range questions {
		tasks = append(tasks, peerTask{question + " Answer in as few words as you can.", 16})
	}
	return tasks
}

// questionsAbout makes three that the article answers, whatever it is about.
func questionsAbout(article string) (questions []string) {
	long := slices.DeleteFunc(sentence.Split(article), func(one string) bool { return len(strings.Fields(one)) < 15 })
	for quarter := 1; quarter <= 3; quarter++ {
		words := strings.Fields(long[quarter*len(long)/4])
		questions = append(questions, fmt.Sprintf("What is said about %s?", strings.Join(words[3:11], " ")))
	}
	return questions
}

// analyzeFile times the whole command.
func (g *llmRig) analyzeFile(ctx context.Context, text string, questions []string) (seconds float64, err error) {
	args := []string{"analyze", "--json", g.box.file("text.txt")}
	for _, question := range questions {
		args = append(args, "--question", question)
	}
	time.Sleep(serverSpin)
	if err = g.box.write("text.txt", text); err == nil {
		_, seconds, err = g.box.pipit(ctx, args...)
	}
	return seconds / 1000, err
}

// report has the server do the tasks in turn, with the text first, where its cache holds it.
func (s *llamaServer) report(ctx context.Context, text string, tasks []peerTask, cached bool) (seconds float64, err error) {
	started := time.Now()
	for _, task := range tasks {
		body := chatBody([]*llmv1.Message{{Role: "system", Content: text}, {Role: "user", Content: task.instruction}}, task.tokens)
		body["cache_prompt"] = cached
		if _, err := s.post(ctx, "/v1/chat/completions", body); err != nil {
			return 0, err
		}
	}
	return time.Since(started).Seconds(), nil
}

// peakMemory adds up the peak resident size of the launcher and of each running service, in MB.
func (g *llmRig) peakMemory(ctx context.Context) (megabytes float64, err error) {
	status, err := g.box.Launcher().Status(ctx, &launcherv1.StatusRequest{})
	for _, service := range append(status.GetServices(), &launcherv1.ServiceStatus{Pid: status.GetLauncherPid()}) {
		megabytes += peakMB(int(service.Pid))
	}
	return megabytes, err
}

func swarmSuite(ctx context.Context, r *run) error {
	articles, err := r.articles()
	if err != nil {
		return err
	}
	g := &llmRig{run: r}
	if err := g.open(ctx, "", ""); err != nil {
		return err
	}
	if err := g.box.do(ctx, "ask", "Write a short poem about the sky."); err != nil {
		return err
	}
	chatMemory, err := g.peakMemory(ctx)
	if err != nil {
		return err
	}
	if err := g.box.do(ctx, "down"); err != nil {
		return err
	}
	if _, err := g.analyzeFile(ctx, swarmWarmUp, []string{"When did the bridge open?"}); err != nil {
		return err
	}
	server, err := g.startServer(ctx)
	if err != nil {
		return err
	}
	var ours, theirs []float64
	for _, article := range articles {
		questions := questionsAbout(article)
		own, errOwn := g.analyzeFile(ctx, article, questions)
		peers, errPeer := server.report(ctx, article, peerTasks(questions), true)
		if err := errors.Join(errOwn, errPeer); err != nil {
			return err
		}
		ours, theirs = append(ours, own), append(theirs, peers)
	}
	memory, err := g.peakMemory(ctx)
	if err != nil {
		return err
	}
	r.report(g.figure("a report on an article, mean", sumOf(ours)/float64(len(ours)), "s").
		against("llama-server, one cached slot", sumOf(theirs)/float64(len(ours))).ratioAtLeast(2.5))
	r.report(g.figure("peak memory of all services", memory, "MB").against("one chat", chatMemory))
	r.report(g.figure("the same, as a multiple", memory/chatMemory, "x").atMost(1.3))

	// Three workers for each of four roles, and one for each question.
	tasks := peerTasks(questionsAbout(articles[0]))
	separate, err := server.report(ctx, articles[0], slices.Concat(tasks, tasks[:4], tasks[:4]), false)
	if err != nil {
		return err
	}
	r.report(g.figure("a report on the first article", ours[0], "s").against("15 workers that each read it all", separate).ratioAtLeast(10))

	long, err := g.analyzeFile(ctx, tenfold(articles), questionsAbout(articles[0]))
	if err != nil {
		return err
	}
	longMemory, err := g.peakMemory(ctx)
	r.report(g.figure("ten times the text, as a multiple of the time", long/(sumOf(ours)/float64(len(ours))), "x").atMost(10))
	r.report(g.figure("and of the peak memory", longMemory/memory, "x").atMost(1.05))
	return err
}

// tenfold is ten articles' worth of text. Each copy has its paragraphs in another order, so that no passage comes twice.
func tenfold(articles []string) string {
	var paragraphs []string
	for i := range 10 {
		lines := strings.Split(strings.TrimSpace(articles[i%len(articles)]), "\n")
		turn := (1 + i/len(articles)) * 3 % len(lines)
		paragraphs = slices.Concat(paragraphs, lines[turn:], lines[:turn])
	}
	return strings.Join(paragraphs, "\n")
}

func sumOf(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}
