package embed

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	"pipit/models"
	embedv1 "pipit/proto/pipit/embed/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/vector"
)

func TestTheConvertedEncoderAgreesWithTheReference(t *testing.T) {
	var reference struct {
		Sentences []struct {
			Text   string
			Tokens []int32
			Vector []float32
		}
	}
	content, _ := os.ReadFile("testdata/reference.json")
	if err := json.Unmarshal(content, &reference); err != nil || len(reference.Sentences) == 0 {
		t.Fatal("no reference:", err)
	}
	e, err := load(testbed.Model(t, "minilm-l6"))
	if err != nil {
		t.Fatal(err)
	}
	defer e.close()
	// Enough copies to fill several packs, so that neighbours and pack boundaries are seen not to matter.
	sentences := slices.Repeat(reference.Sentences, 9)
	var texts []string
	for _, sentence := range sentences {
		texts = append(texts, sentence.Text)
	}
	vectors, err := e.embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, sentence := range sentences {
		if tokens, _ := e.tokenize(sentence.Text); !slices.Equal(tokens, sentence.Tokens) {
			t.Fatalf("%q has the tokens %v, want %v", sentence.Text, tokens, sentence.Tokens)
		}
		if cosine := float64(vector.Dot(vectors[i].values, sentence.Vector)); math.Abs(cosine-1) > 0.003 {
			t.Fatalf("text %d, %q, has a cosine of %.4f with the reference", i, sentence.Text, cosine)
		}
	}
}

func TestKindsOfModelAreToldApart(t *testing.T) {
	for name, kind := range map[string]models.Kind{"minilm-l6": models.Encoder, "smollm2-135m": models.Chat} {
		path := testbed.Model(t, name)
		if model, err := models.Identify(path); err != nil || model.Kind != kind {
			t.Errorf("%s is taken for %q (%v)", name, model.Kind, err)
		}
		if _, err := Check(path); (err == nil) != (kind == models.Encoder) {
			t.Errorf("checking %s as an encoder: %v", name, err)
		}
	}
}

func TestTheService(t *testing.T) {
	testbed.Model(t, "minilm-l6")
	p := testbed.New(t, "")
	p.Must("up")
	client := embedv1.NewEmbedServiceClient(p.Conn(rpc.Embed))
	response, err := client.Embed(t.Context(), &embedv1.EmbedRequest{Texts: []string{"a bird", strings.Repeat("a bird ", 100_000)}})
	if err != nil {
		t.Fatal(err)
	}
	if v := response.Vectors; !strings.HasPrefix(response.Model, "minilm-l6-") || len(v[0].Values) != 384 || v[0].Truncated || !v[1].Truncated {
		t.Errorf("the model is %q, the width %d, and truncation %v and %v", response.Model, len(v[0].Values), v[0].Truncated, v[1].Truncated)
	}
	if _, err := client.Embed(t.Context(), &embedv1.EmbedRequest{Texts: make([]string, mostTexts+1)}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("too many texts gave %v", err)
	}
}

func BenchmarkEmbed(b *testing.B) {
	e, err := load(testbed.Model(b, "minilm-l6"))
	if err != nil {
		b.Fatal(err)
	}
	defer e.close()
	for name, count := range map[string]int{"one": 1, "three hundred": 300} {
		texts := slices.Repeat([]string{"wake me up at seven tomorrow morning"}, count)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := e.embed(b.Context(), texts); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
