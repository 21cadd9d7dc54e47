package main

import feedsplugin "pipit/plugins/feeds"

func init() { plugins["feeds"] = feedsplugin.New }
