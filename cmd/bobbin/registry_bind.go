package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bobbin/domain/registry"
)

type bindFlags struct {
	inet                         bool
	api, host, webui, rest, file string
	port                         uint16
	id, persistence, description string
}

func (f *registryFlags) newBind() *cobra.Command {
	var b bindFlags
	command := &cobra.Command{
		Use: "bind PATH", Short: "Store a service's record, in place of any that is there", Args: cobra.ExactArgs(1), Annotations: writes,
		Example: `  bobbin registry bind -inet -api thrift -h db1 -p 9083 /users/alice/db
  bobbin registry bind -webui https://web1/ -api ui --persistence container --id "$CONTAINER_ID" /users/alice/web
  bobbin registry bind --record service.json /system/metastore`,
		RunE: func(command *cobra.Command, args []string) error {
			record, err := b.record(command.InOrStdin())
			if err != nil {
				return err
			}
			return f.onPath(func(ctx context.Context, r *registryCall, path registry.Path) error {
				return r.Bind(ctx, path, record, true)
			})(command, args)
		},
	}
	flags := command.Flags()
	flags.Bool("help", false, "help for bind") // whose -h is the host
	flags.BoolVar(&b.inet, "inet", false, "the endpoint is a host and a port")
	flags.StringVarP(&b.host, "host", "h", "", "with -inet, its `HOST`")
	flags.Uint16VarP(&b.port, "port", "p", 0, "with -inet, its `PORT`")
	flags.StringVar(&b.webui, "webui", "", "the endpoint is web pages at `URI`")
	flags.StringVar(&b.rest, "rest", "", "the endpoint is a REST API at `URI`")
	flags.StringVar(&b.api, "api", "", "the `NAME` of the endpoint's API")
	flags.StringVar(&b.file, "record", "", "take the whole record from `FILE`, as resolve --json prints it; - is the input")
	flags.StringVar(&b.persistence, "persistence", "", "with what it ends, as a `POLICY`: permanent, application, application-attempt or container")
	flags.StringVar(&b.id, "id", "", "the `ID` of that application, attempt or container")
	flags.StringVar(&b.description, "description", "", "say what the service is, in `TEXT`")
	return command
}

func (b *bindFlags) record(input io.Reader) (record registry.Record, err error) {
	switch kinds := slices.DeleteFunc([]bool{b.inet, b.webui != "", b.rest != "", b.file != ""}, func(given bool) bool { return !given }); {
	case len(kinds) != 1:
		err = usageError{errors.New("give one of -inet, -webui, -rest and --record")}
	case b.file != "":
		record, err = readRecord(b.file, input)
	default:
		record.Attributes = map[string]string{}
		record.External, err = b.endpoint()
	}
	if err != nil {
		return record, err
	}
	record.Description = cmp.Or(b.description, record.Description)
	for name, value := range map[string]string{registry.AttributeID: b.id, registry.AttributePersistence: b.persistence} {
		if value != "" {
			record.Attributes[name] = value
		}
	}
	_, err = record.Encode()
	return record, err
}

func (b *bindFlags) endpoint() ([]registry.Endpoint, error) {
	switch uri := b.webui + b.rest; {
	case b.api == "":
		return nil, usageError{errors.New("an endpoint needs -api")}
	case b.inet && (b.host == "" || b.port == 0):
		return nil, usageError{errors.New("-inet needs -h and -p")}
	case b.inet:
		address := map[string]string{"host": b.host, "port": strconv.Itoa(int(b.port))}
		return []registry.Endpoint{{API: b.api, AddressType: "host/port", ProtocolType: "hadoop/IPC", Addresses: []map[string]string{address}}}, nil
	default:
		if parsed, err := url.Parse(uri); err != nil || strings.ContainsAny(uri, " <>\"") {
			return nil, usageError{errors.New("the endpoint's address is not a URI")}
		} else if _, secret := parsed.User.Password(); secret {
			return nil, usageError{errors.New("the endpoint's address has a password, and anyone can read the registry")}
		}
		protocol := "REST"
		if b.webui != "" {
			protocol = "webui"
		}
		return []registry.Endpoint{{API: b.api, AddressType: "uri", ProtocolType: protocol, Addresses: []map[string]string{{"uri": uri}}}}, nil
	}
}

func readRecord(name string, input io.Reader) (registry.Record, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return registry.Record{}, err
		}
		defer file.Close()
		input = file
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), 2*registry.MaxRecordBytes))
	if err != nil {
		return registry.Record{}, err
	}
	record, err := registry.ParseRecord(data)
	if errors.Is(err, registry.ErrNoRecord) {
		err = errors.New(`it must be JSON in UTF-8, with "type": "JSONServiceRecord"`)
	}
	if err != nil {
		return record, fmt.Errorf("%s: %w", name, err)
	}
	return record, nil
}
