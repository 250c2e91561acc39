package siteconf_test

import (
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"bobbin/adapters/siteconf"
)

func FuzzSiteFiles(f *testing.F) {
	const one = `<property><name>a</name><value>${b}${env.UNSET:-1}</value><final>true</final></property>`
	f.Add("<configuration>"+one+`<property name="b" value="0x10"/></configuration>`, "min.user.id=500 # a comment\nbanned.users=a,b\n")
	f.Add(`<configuration xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="part.xml"><xi:fallback/></xi:include></configuration>`, one)
	f.Add(`<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE c [<!ENTITY e "5s">]><configuration><property><name>a</name><value>&e;</value></property></configuration>`, "[docker]\n")
	f.Add("\xff\xfe<\x00c\x00/\x00>\x00", "")
	f.Fuzz(func(t *testing.T, site, other string) {
		files := afero.NewMemMapFs()
		for name, content := range map[string]string{"yarn-site.xml": site, "part.xml": other, "container-executor.cfg": other} {
			if err := afero.WriteFile(files, "/conf/"+name, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		config, err := siteconf.LoadFrom(files, "/conf", nil)
		if err == nil {
			_, _, _, _ = config.Int("a"), config.Bool("a"), config.List("a"), config.Duration("a", time.Second)
			executor, _ := config.Executor()
			executor.Int("min.user.id")
			if err = config.Err(); err == nil {
				err = executor.Err()
			}
		}
		if err != nil && !strings.Contains(err.Error(), "/conf/") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
