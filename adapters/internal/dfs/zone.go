package dfs

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/bits"
	"strings"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/kms"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/tokenfile"
)

// cipherAt returns the stream that encrypts and decrypts a file from an offset on, or nil for a file outside encryption zones.
func (s *Session) cipherAt(info *pb.FileEncryptionInfo, offset int64) (cipher.Stream, error) {
	if info == nil {
		return nil, nil
	}
	block, err := s.fileCipher(info)
	if err != nil {
		return nil, fmt.Errorf("the file is encrypted, in an encryption zone: %w", err)
	}
	low, carry := bits.Add64(binary.BigEndian.Uint64(info.GetIv()[8:]), uint64(offset/aes.BlockSize), 0)
	counter := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(info.GetIv())+carry), low)
	stream, skipped := cipher.NewCTR(block, counter), make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	return stream, nil
}

func (s *Session) fileCipher(info *pb.FileEncryptionInfo) (cipher.Block, error) {
	if info.GetSuite() != pb.CipherSuite_AES_CTR_NOPADDING || len(info.GetIv()) != aes.BlockSize {
		return nil, fmt.Errorf("%w: its cipher is not AES-CTR, which is the only one that Bobbin has", fs.ErrPermission)
	}
	provider, err := s.keyProvider()
	if err != nil {
		return nil, err
	}
	security, _ := ipc.ReadSecurity(s.client.options.Settings) // as the session's opening has
	key, err := kms.Unwrap(s.ctx, s.client.web, provider, kms.Caller{User: s.who.User, Kerberos: security.Kerberos, Tokens: s.who.Tokens, Login: s.who.Login},
		kms.Wrapped{Name: info.GetKeyName(), Version: info.GetEzKeyVersionName(), IV: info.GetIv(), Material: info.GetKey()})
	if err != nil {
		return nil, err
	}
	return aes.NewCipher(key)
}

// keyProvider goes by Hadoop's order. The credentials are a tenant's text, so they have no say where the node's login goes.
func (s *Session) keyProvider() (string, error) {
	for _, file := range s.who.Tokens {
		secrets, _ := tokenfile.Secrets(file) // a malformed one has failed before
		if named := secrets["dfs-kms-hdfs://"+s.key.authority]; len(named) > 0 && s.who.Login == nil {
			return string(named), nil
		}
	}
	settings := s.client.options.Settings
	ofSite := settings.Get("hadoop.security.key.provider.path")
	if strings.EqualFold(settings.Get("dfs.client.ignore.namenode.default.kms.uri"), "true") {
		return ofSite, nil
	}
	defaults, err := s.defaults()
	return cmp.Or(defaults.GetKeyProviderUri(), ofSite), err
}
