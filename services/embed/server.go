// Package embed is the service that turns sentences into vectors, in this process.
package embed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	embedv1 "pipit/proto/pipit/embed/v1"
	"pipit/proto/settings"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
)

const mostTexts = 1024

// Register is the service's registration, for lifecycle.Run.
func Register(_ context.Context, service *lifecycle.Service, settings settings.Embed) error {
	s := &server{}
	// On the first call, so that a health check or reflection does not cost a model.
	s.encoder = sync.OnceValues(func() (e *encoder, err error) {
		if s.identity, err = identify(settings.Active); err == nil {
			e, err = load(settings.Active.Path)
		}
		if err != nil {
			service.Retire() // the next process is given whichever model is active by then
			return nil, explain.Statusf(codes.FailedPrecondition, "the encoder %s does not load (%v): see `pipit models verify`", settings.Active.Path, err)
		}
		return e, nil
	})
	embedv1.RegisterEmbedServiceServer(service, s)
	return nil
}

// identify names the weights by their last layer, which is quick to read and which any training changes.
func identify(model settings.Model) (string, error) {
	file, err := os.Open(model.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const tail = 256 << 10
	if _, err := file.Seek(-tail, io.SeekEnd); err != nil {
		return "", fmt.Errorf("it is too short: %w", err)
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%s-%.6x", model.Name, hash.Sum(nil)), err
}

type server struct {
	embedv1.UnimplementedEmbedServiceServer
	encoder  func() (*encoder, error)
	identity string
}

func (s *server) Embed(ctx context.Context, request *embedv1.EmbedRequest) (*embedv1.EmbedResponse, error) {
	if len(request.Texts) > mostTexts {
		return nil, status.Errorf(codes.InvalidArgument, "there are %d texts, and one call takes %d", len(request.Texts), mostTexts)
	}
	e, err := s.encoder()
	if err != nil {
		return nil, err
	}
	vectors, err := e.embed(ctx, request.Texts)
	if err != nil {
		return nil, err
	}
	response := &embedv1.EmbedResponse{Model: s.identity}
	for _, v := range vectors {
		response.Vectors = append(response.Vectors, &embedv1.Vector{Values: v.values, Truncated: v.truncated})
	}
	return response, nil
}
