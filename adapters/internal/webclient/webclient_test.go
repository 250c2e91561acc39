package webclient

import "testing"

// This dials nothing.
func TestMetadataServicesAreRefusedInEverySpelling(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.169.254:80": true, "[::ffff:169.254.170.2]:80": true, "[fd00:ec2:0::254%eth0]:80": true, "[fe80::1%eth0]:80": true, "168.63.129.16:80": true,
		"127.0.0.1:80": false, "10.0.0.1:443": false, "[fd00::254]:80": false,
	} {
		if err := refuseMetadata("tcp", address, nil); (err != nil) != refused {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
