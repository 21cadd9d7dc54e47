package rpc

import (
	"encoding/json"

	"google.golang.org/protobuf/types/known/structpb"
)

// ToStruct converts anything that is an object in JSON; nil gives an empty one.
func ToStruct(value any) (*structpb.Struct, error) {
	converted := &structpb.Struct{}
	encoded, err := json.Marshal(value)
	if err != nil || string(encoded) == "null" {
		return converted, err
	}
	return converted, converted.UnmarshalJSON(encoded)
}

// FromStruct is the reverse of ToStruct.
func FromStruct[T any](object *structpb.Struct) (T, error) {
	var value T
	encoded, err := json.Marshal(object.AsMap())
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, err
}
