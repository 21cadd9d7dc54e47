package explain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/services/platform/installed"
)

// ReportIt is the fix for a fault in pipit itself.
const ReportIt = "if it happens again, report it with what `pipit doctor --report` prints"

const (
	tooSlow     = "it took too long: try again, and if that fails run `pipit doctor`"
	interrupted = "it was interrupted"
	diskFull    = "the disk is full: make room and try again"
)

// translate words an error of a kind that is not written for users, and gives "" for any other. It looks at no cause.
//
//nolint:errorlint // Error walks the tree itself
func translate(err error) (words, diagnostic string) {
	switch err {
	case context.DeadlineExceeded, os.ErrDeadlineExceeded:
		return tooSlow, ""
	case context.Canceled:
		return interrupted, ""
	case io.ErrUnexpectedEOF:
		return "the data ends too soon, so it may have been cut short", ""
	}
	switch failure := err.(type) {
	case Diagnosed:
		return failure.Error(), failure.Diagnostic()
	case interface{ GRPCStatus() *status.Status }:
		return ofStatus(failure.GRPCStatus())
	case *fs.PathError:
		if strings.HasSuffix(failure.Op, "exec") {
			return ofProgram(failure.Path, failure.Err), err.Error()
		}
		return ofFile(failure.Path, failure.Err), err.Error()
	case *os.LinkError:
		return ofFile(failure.New, failure.Err), err.Error()
	case *exec.Error:
		return ofProgram(failure.Name, failure.Err), err.Error()
	case *url.Error: // its text has the whole address, which may hold a search or a key
		return ofRequest(failure), ""
	case *net.OpError:
		return ofConnection(failure), err.Error()
	case *net.DNSError:
		return fmt.Sprintf("the name %s cannot be looked up: check the network and the address", failure.Name), err.Error()
	case *json.SyntaxError:
		return "the data is not valid JSON", err.Error()
	case *json.UnmarshalTypeError:
		return "the data is not in the form that pipit expects", fmt.Sprintf("JSON's field %q is no %v", failure.Field, failure.Type)
	case runtime.Error:
		return "there is a fault in pipit: " + ReportIt, err.Error()
	case syscall.Errno:
		return ofShortage(failure), err.Error()
	}
	return "", ""
}

// ofStatus drops gRPC's framing. A message that gRPC wrote itself can be told only by its text.
func ofStatus(s *status.Status) (words, diagnostic string) {
	text := s.Message()
	fromTransport := strings.HasPrefix(text, "grpc: ") || strings.HasPrefix(text, "stream terminated by ") || strings.HasPrefix(text, "connection error: ")
	switch {
	case s.Code() == codes.DeadlineExceeded && (fromTransport || strings.Contains(text, context.DeadlineExceeded.Error())):
		return tooSlow, ""
	case s.Code() == codes.Canceled && (fromTransport || text == context.Canceled.Error()):
		return interrupted, ""
	case s.Code() == codes.Unimplemented && strings.HasPrefix(text, "unknown "):
		return "an older pipit is still running: run `pipit down`, and try again", text
	case fromTransport && s.Code() == codes.ResourceExhausted:
		return "that is too much to pass on at once: try it in smaller parts", text
	case fromTransport && strings.Contains(text, "invalid UTF-8"):
		return "some of the text is not UTF-8: save or type it as UTF-8", text
	case fromTransport:
		return "two of pipit's processes lost touch: try again, and " + ReportIt, text
	}
	return text, ""
}

// ofShortage words the failures that have nothing to do with any one file, and gives "" for the rest.
func ofShortage(cause error) string {
	switch {
	case errors.Is(cause, syscall.ENOSPC), errors.Is(cause, syscall.EDQUOT):
		return diskFull
	case errors.Is(cause, syscall.ENOMEM), errors.Is(cause, syscall.EMFILE), errors.Is(cause, syscall.ENFILE):
		return "the system is short of memory or of open files: close other programs and try again"
	}
	return ""
}

func ofFile(path string, cause error) string {
	denied := errors.Is(cause, fs.ErrPermission)
	switch {
	case ofShortage(cause) != "":
		return ofShortage(cause)
	case errors.Is(cause, fs.ErrNotExist):
		return fmt.Sprintf("there is no file or folder %s: check the path", path)
	case denied && (strings.HasPrefix(path, "/sdcard") || strings.HasPrefix(path, "/storage/")):
		return fmt.Sprintf("Android keeps pipit from %s: run `termux-setup-storage` and allow it", path)
	case denied:
		return fmt.Sprintf("there is no permission to use %s: check who owns it and its folder, and their permissions", path)
	case errors.Is(cause, syscall.EROFS):
		return fmt.Sprintf("%s is on a read-only disk: make the disk writable, or use another folder", path)
	case errors.Is(cause, syscall.EISDIR):
		return fmt.Sprintf("%s is a folder: a file is needed there", path)
	case errors.Is(cause, syscall.ENOTDIR):
		return fmt.Sprintf("a file stands where %s needs a folder: move the file, or use another path", path)
	case errors.Is(cause, fs.ErrExist):
		return fmt.Sprintf("%s exists already: remove it, or use another name", path)
	case errors.Is(cause, syscall.EIO):
		return fmt.Sprintf("the disk failed at %s: check the disk or the card, and back up your files", path)
	}
	return fmt.Sprintf("%s cannot be used (%s): check the path and the disk", path, Error(cause))
}

func ofProgram(path string, cause error) string {
	missing := errors.Is(cause, fs.ErrNotExist) || errors.Is(cause, exec.ErrNotFound)
	name := filepath.Base(path)
	switch {
	case ofShortage(cause) != "":
		return ofShortage(cause)
	case errors.Is(cause, syscall.EAGAIN):
		return "the system allows no more processes: close other programs and try again"
	case strings.HasPrefix(name, "pipit") && path == installed.Path(name):
		return fmt.Sprintf("the program %s is missing or broken: build or install pipit again", path)
	case missing:
		return fmt.Sprintf("the program %s is not installed: install it and try again", path)
	case errors.Is(cause, fs.ErrPermission):
		return fmt.Sprintf("the program %s may not be run: check its permissions, and that its disk allows programs", path)
	}
	return fmt.Sprintf("the program %s does not run on this machine (%s): install it again", path, Error(cause))
}

func ofRequest(failure *url.Error) string {
	address, err := url.Parse(failure.URL)
	switch {
	case err != nil:
		return "that is not a web address: check how it is written"
	case failure.Timeout():
		return address.Host + " did not answer in time: check the network and try again"
	case errors.Is(failure.Err, io.EOF):
		return address.Host + " hung up without an answer: try again"
	}
	return address.Host + ": " + Error(failure.Err)
}

func ofConnection(failure *net.OpError) string {
	lookup, isLookup := errors.AsType[*net.DNSError](failure.Err)
	switch {
	case ofShortage(failure.Err) != "":
		return ofShortage(failure.Err)
	case isLookup:
		return Error(lookup)
	case failure.Op == "listen" && errors.Is(failure.Err, syscall.EADDRINUSE):
		return fmt.Sprintf("another program listens on %v: stop it, or use another port", failure.Addr)
	case failure.Op == "listen" && failure.Net == "unix":
		return ofFile(fmt.Sprint(failure.Addr), failure.Err)
	case failure.Op == "listen":
		return fmt.Sprintf("there is no permission to listen on %v: use another port, above 1023", failure.Addr)
	case failure.Op == "dial":
		return "no connection could be made: check the network and the address"
	}
	return "the connection broke: check the network and try again"
}
