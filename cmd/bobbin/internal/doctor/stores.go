package doctor

import (
	"context"
	"errors"

	"bobbin/adapters/fetch"
)

const topicStores = "Object stores"

// objectStores writes nothing, so it shows that a store admits the node, and not that it takes uploads.
func (v clusterCheckup) objectStores(ctx context.Context) []Finding {
	return append(probeStore(ctx, v.node.Aggregator.FileSystems, v.node.Aggregator.Root), probeStore(ctx, v.node.Uploads.FileSystems, v.node.Uploads.Root)...)
}

func probeStore(ctx context.Context, settings map[string]string, root string) []Finding {
	if root == "" {
		return nil
	}
	switch err := fetch.ProbeStore(ctx, settings, root); {
	case errors.Is(err, errors.ErrUnsupported):
		return nil
	case err != nil:
		return []Finding{{
			Level: Warning, Topic: topicStores, Text: "the node cannot list " + root + ": " + err.Error(),
			Remedy: "Make the bucket, and let the node's credentials list, read, write and delete there.",
		}}
	default:
		return []Finding{sound(topicStores, "the node can list %s", root)}
	}
}
