package cluster

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
)

// sparkFields encodes as Spark does. An int has 32 bits.
func sparkFields(fields ...any) (out []byte) {
	for _, field := range fields {
		switch f := field.(type) {
		case int:
			out = binary.BigEndian.AppendUint32(out, uint32(f))
		case string:
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(f))), f...)
		default:
			out, _ = binary.Append(out, binary.BigEndian, f)
		}
	}
	return out
}

func sparkFrame(fields ...any) []byte {
	content := sparkFields(fields...)
	return sparkFields(int64(8+len(content)), content)
}

func sparkCall(kind byte, fields ...any) []byte {
	return sparkFrame(byte(3), int64(1), string(sparkFields(kind, sparkFields(fields...))))
}

// askSpark returns all that the service answers to some frames.
func askSpark(t *testing.T, port string, frames ...[]byte) string {
	t.Helper()
	conn, err := net.Dial("tcp", "127.0.0.1:"+port)
	must(t, err)
	defer conn.Close()
	var answers strings.Builder
	for _, frame := range frames {
		_, err = conn.Write(frame)
		must(t, err)
		var length int64
		must(t, binary.Read(conn, binary.BigEndian, &length))
		_, err = io.CopyN(&answers, conn, length-8)
		must(t, err)
	}
	return answers.String()
}

// tellSpark is shell code that sends a frame, and prints the type of the answer: 4 for a success, and 5 for a failure.
func tellSpark(port string, frame []byte) string {
	var escaped strings.Builder
	for _, b := range frame {
		fmt.Fprintf(&escaped, `\x%02x`, b)
	}
	return fmt.Sprintf(`exec 3<>/dev/tcp/127.0.0.1/%s; printf '%s' >&3; head -c 9 <&3 | od -An -j8 -tu1 | tr -d ' '; `, port, &escaped)
}

func (c *cluster) guardsSparksBlocks(t *testing.T) {
	port := c.SparePort()
	n := c.startNode(t, "yarn.nodemanager.aux-services=spark_shuffle", "spark.shuffle.service.port="+port, withRecovery)
	alice, bob := n.submit("alice"), n.submit("bob")
	home := n.path("local1/usercache/alice/appcache/" + alice.id)
	registration := func(executor, dir string) []byte { return sparkCall(2, alice.id, executor, 1, home+"/"+dir, 1, "sort") }
	fetch := func(executor, block string) string {
		return askSpark(t, port, sparkCall(0, alice.id, executor, 1, block), sparkFrame(byte(0), int64(1), 0))
	}
	run := func(app *application, code, want string) {
		l := script(code)
		l.Services = map[string]string{"spark_shuffle": ""}
		container := app.start(l)
		container.wantExit(0)
		container.wantOutput(want)
	}

	run(alice, "cd "+home+`; mkdir -p own/00; ln -s own linked; cd own/00; echo -n cached >rdd_0_0; ln -s rdd_0_0 rdd_0_1; mkfifo rdd_0_2; `+
		tellSpark(port, registration("1", "own"))+tellSpark(port, registration("2", "linked")), "4\n4\n")
	run(bob, tellSpark(port, registration("1", "other")), "5\n")
	wantPhrases(t, askSpark(t, port, registration("1", "other")), "Only the containers of "+alice.id)

	must(t, os.WriteFile(home+"/own/00/rdd_0_3", []byte("root's"), 0o644))
	for _, block := range []string{"rdd_0_1", "rdd_0_2", "rdd_0_3"} {
		wantPhrases(t, fetch("1", block), "Failed to open file: "+home+"/own/00/"+block)
	}
	wantPhrases(t, fetch("2", "rdd_0_0"), "Failed to open file: "+home+"/linked/00/rdd_0_0")

	n.crash()
	n.start()
	wantPhrases(t, fetch("1", "rdd_0_0"), "cached")
	alice.finish()
	n.await("the blocks to go with their application", func() bool { return strings.Contains(fetch("1", "rdd_0_0"), "Executor is not registered") })
	bob.finish()
	n.await("the leases to return", func() bool { return len(n.plot.Claims()) == 0 })
}
