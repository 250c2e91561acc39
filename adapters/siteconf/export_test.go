package siteconf

var LoadFrom = load
