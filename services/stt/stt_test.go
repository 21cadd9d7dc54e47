package stt_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

const said = "set a timer for thirty seconds"

func TestService(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	p := testbed.New(t, "[whisper]\nmodel = 'none'")
	p.Must("up")
	stt, path := sttv1.NewSttServiceClient(p.Conn(rpc.STT)), testbed.Speech(t, said)
	file, err := audio.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	samples, _ := io.ReadAll(file)

	t.Run("partial results come before the final one", func(t *testing.T) {
		stream, _ := stt.Recognize(t.Context())
		for piece := range slices.Chunk(samples, 3200) {
			_ = stream.Send(&sttv1.RecognizeRequest{Audio: piece, Partials: true})
		}
		_ = stream.CloseSend()
		var results []*sttv1.RecognizeResponse
		for result, err := range rpc.Receive(stream, nil) {
			if err != nil {
				t.Fatal(err)
			}
			results = append(results, result)
		}
		first, last := results[0], results[len(results)-1]
		if len(results) < 4 || first.Final || !last.Final || last.Text != said || first.At >= last.At {
			t.Errorf("%v", results)
		}
	})

	t.Run("one long message is still heard an utterance at a time", func(t *testing.T) {
		stream, _ := stt.Recognize(t.Context())
		_ = stream.Send(&sttv1.RecognizeRequest{Audio: slices.Concat(samples, make([]byte, 3*32000), samples)})
		_ = stream.CloseSend()
		if first, err := stream.Recv(); first.GetText() != said {
			t.Errorf("%v, %v", first, err)
		}
	})

	t.Run("any sample rate", func(t *testing.T) {
		for _, rate := range []string{"8000", "11025", "44100", "384000"} {
			converted := filepath.Join(t.TempDir(), "speech.wav")
			if err := exec.Command(testbed.Program(t, "sox"), "-R", path, "-r", rate, converted, "pad", "0.3").Run(); err != nil {
				t.Fatal(err)
			}
			if heard := p.Must("transcribe", converted); !strings.HasSuffix(heard, " for thirty seconds\n") {
				t.Errorf("at %s Hz it heard %q", rate, heard)
			}
		}
	})

	t.Run("each utterance has its own times, and only the phrases' words", func(t *testing.T) {
		stream, _ := stt.Decode(t.Context())
		for range 2 {
			_ = stream.Send(&sttv1.DecodeRequest{Phrases: []string{"thirty seconds", "[unk]", `"\ qqzx`}, Audio: samples, Finish: true})
			response, err := stream.Recv()
			if err != nil {
				t.Fatal(err)
			}
			words := response.Hypotheses[0].Words
			if last := words[len(words)-1]; words[0].Text != "[unk]" || last.Text != "seconds" || last.End < 1 || last.End > file.Length.Seconds() {
				t.Errorf("%v", words)
			}
		}
	})

	t.Run("a stream gets nothing from the one before it", func(t *testing.T) {
		for _, before := range []*sttv1.DecodeRequest{{Audio: samples, Finish: true}, {Audio: samples}, {Audio: samples, Finish: true, Phrases: []string{"thirty"}}} {
			var last *sttv1.DecodeResponse
			for _, request := range []*sttv1.DecodeRequest{before, {Audio: samples, Finish: true}} {
				stream, _ := stt.Decode(t.Context())
				_, _ = stream.Send(request), stream.CloseSend()
				for response, err := range rpc.Receive(stream, nil) {
					if last = response; err != nil {
						t.Fatal(err)
					}
				}
			}
			if words := last.Hypotheses[0].Words; len(words) != len(strings.Fields(said)) || words[len(words)-1].End > file.Length.Seconds() {
				t.Errorf("%v", words)
			}
		}
	})

	t.Run("unknown words", func(t *testing.T) {
		response, err := stt.Lookup(t.Context(), &sttv1.LookupRequest{Words: []string{"Computer", "qqzx", "<eps>", "[unk]"}})
		if !slices.Equal(response.GetUnknown(), []string{"qqzx", "<eps>", "[unk]"}) {
			t.Errorf("%v, %v", response, err)
		}
	})

	t.Run("bad audio", func(t *testing.T) {
		for _, request := range []*sttv1.DecodeRequest{{SampleRate: 10}, {Audio: []byte{1}}, {SampleRate: 1000, Audio: make([]byte, 2*121*1000)}} {
			stream, _ := stt.Decode(t.Context())
			_ = stream.Send(request)
			if _, err := stream.Recv(); status.Code(err) != codes.InvalidArgument {
				t.Errorf("%d Hz, %d bytes: %v", request.SampleRate, len(request.Audio), err)
			}
		}
	})

	t.Run("a file that is cut short says so", func(t *testing.T) {
		whole, _ := os.ReadFile(path)
		if result := p.Pipe(string(whole[:len(whole)*2/3]), "transcribe", "-"); !strings.HasPrefix(result.Stdout, "set a timer") || !strings.Contains(result.Stderr, "cut short") {
			t.Errorf("%+v", result)
		}
	})
}

func TestDamagedModel(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "model")
	if err := exec.Command("cp", "-rs", testbed.Model(t, "vosk-en-us"), folder).Run(); err != nil {
		t.Fatal(err)
	}
	acoustic := filepath.Join(folder, "am", "final.mdl")
	if err := os.Remove(acoustic); err != nil {
		t.Fatal(err)
	}
	_ = os.WriteFile(acoustic, []byte("\x00B<TransitionModel> "), 0o600)
	p := testbed.New(t, "[whisper]\nmodel = 'none'\n[stt]\nmodel = '"+folder+"'\n")
	if result := p.Run("transcribe", testbed.Speech(t, "hello")); result.Code != 1 || !strings.Contains(result.Stderr, "damaged") {
		t.Errorf("%+v", result)
	}
}
