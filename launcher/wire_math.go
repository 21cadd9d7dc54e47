package main

import "pipit/plugins/math"

func init() { plugins["math"] = math.New }
