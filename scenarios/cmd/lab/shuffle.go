package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

const jobSecret = "the job's secret"

func benchShuffleCommand() *cobra.Command {
	var (
		only    string
		withTLS bool
	)
	cmd := &cobra.Command{
		Use:   "bench-shuffle",
		Short: "Measure the shuffle's throughput, on Hadoop's NodeManager and on Bobbin",
		Long: "Measure the shuffle's throughput, on Hadoop's NodeManager and on Bobbin.\n\n" +
			"When both run, it fails unless Bobbin is at least as fast in every case.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := chooseContenders(only)
			if err != nil {
				return err
			}
			return b.compareShuffles(cmd.Context(), withTLS)
		},
	}
	cmd.Flags().StringVar(&only, "only", "", "measure one `node`: hadoop or bobbin")
	cmd.Flags().BoolVar(&withTLS, "tls", false, "encrypt the shuffle")
	return cmd
}

func (b contenders) compareShuffles(ctx context.Context, withTLS bool) error {
	options := hadoopAtItsBest
	options.Settings = maps.Clone(options.Settings)
	maps.Copy(options.Settings, map[string]string{
		"yarn.nodemanager.aux-services": "mapreduce_shuffle", "mapreduce.shuffle.port": "0",
		"mapreduce.shuffle.manage.os.cache": "false", // or Hadoop would drop what the next round reads
		"mapreduce.shuffle.ssl.enabled":     fmt.Sprint(withTLS),
		"ssl.server.keystore.location":      "${hadoop.tmp.dir}.jks", "ssl.server.keystore.password": storePassword,
	})
	l, err := lab.New(options)
	if err != nil {
		return err
	}
	result := shuffleComparison{hardware: describeHardware(), withTLS: withTLS, rates: map[lab.Daemon][]float64{}}
	// A reducer opens a connection for each request, unless the cluster has keep-alive.
	transport := &http.Transport{DisableKeepAlives: true}
	prepare := func() (err error) {
		if withTLS {
			transport.TLSClientConfig, err = makeKeyStore(ctx, l.Setting("hadoop.tmp.dir")+".jks")
		}
		return errors.Join(err, writeMapOutputs(outputsIn(l)))
	}
	err = b.onEachNode(ctx, l, prepare, func(node lab.Daemon) (err error) {
		result.rates[node], err = measureShuffle(ctx, l, transport)
		return err
	})
	if err == nil {
		fmt.Print(result.table())
		err = result.verdict()
	}
	return errors.Join(err, l.Close())
}

func outputsIn(l *lab.Lab) string { return filepath.Join(l.Dir(), "output") }

const storePassword = "benchmark"

// makeKeyStore returns the configuration of a client that trusts it.
func makeKeyStore(ctx context.Context, file string) (*tls.Config, error) {
	keytool := func(args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "keytool", append(args, "-keystore", file, "-storepass", storePassword)...)
		cmd.Stderr = os.Stderr
		return cmd.Output()
	}
	_, makeErr := keytool("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-dname", "CN=localhost", "-ext", "san=dns:localhost")
	certificate, exportErr := keytool("-exportcert", "-rfc")
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	// As Hadoop's reducers do by default.
	return &tls.Config{RootCAs: trusted, MaxVersion: tls.VersionTLS12}, errors.Join(makeErr, exportErr)
}

// measureShuffle has a container leave the outputs on the node, and returns each case's bytes a second.
func measureShuffle(ctx context.Context, l *lab.Lab, transport *http.Transport) (rates []float64, err error) {
	master, err := launchBench(ctx, l, "shuffle", jobSecret, "cp -r "+outputsIn(l)+" .. && sync -f .")
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	master.Stderr = &complaints
	input, inErr := master.StdinPipe()
	output, outErr := master.StdoutPipe()
	if err := errors.Join(inErr, outErr, master.Start()); err != nil {
		return nil, err
	}
	var app string
	r := reducers{transport: transport}
	_, err = fmt.Fscan(output, &app, &r.port)
	r.job = strings.Replace(app, "application", "job", 1)
	for i := 0; err == nil && i < len(shuffleCases); i++ {
		var rate float64
		rate, err = r.measure(ctx, shuffleCases[i])
		rates = append(rates, rate)
	}
	if err = errors.Join(err, input.Close(), master.Wait()); err != nil {
		return nil, errors.Join(fmt.Errorf("%w\n%s", err, &complaints), l.Check())
	}
	return rates, nil
}
