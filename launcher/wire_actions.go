package main

import "pipit/plugins/lists"

func init() { plugins["lists"] = lists.New }
