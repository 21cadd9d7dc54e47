package rpc

import (
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// LongestRequest is the most bytes that the agent takes in one turn: about ten minutes of speech.
const LongestRequest = 8192

// CheckRequest refuses text that the agent does not take. Clients call it too, to start nothing for it.
func CheckRequest(text string) error {
	switch {
	case len(text) > LongestRequest:
		return status.Errorf(codes.InvalidArgument, "the request is too long: the limit is %d bytes", LongestRequest)
	case strings.TrimSpace(text) == "":
		return status.Error(codes.InvalidArgument, "the request is empty")
	case !utf8.ValidString(text):
		return status.Error(codes.InvalidArgument, "the request is not UTF-8 text")
	}
	return nil
}
