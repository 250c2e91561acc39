package store

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

func residentKiB(t *testing.T, s *Store) (size int) {
	maps, err := os.ReadFile("/proc/self/smaps")
	must(t, err)
	_, mapping, _ := strings.Cut(string(maps), fmt.Sprintf("\n%x-", s.db.Info().Data))
	_, resident, _ := strings.Cut(mapping, "\nRss:")
	_, err = fmt.Sscan(resident, &size)
	must(t, err)
	return size
}

func TestAStoreAtRestHoldsNoneOfItsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, tempRoot(t))
		var writes []ports.Write
		for uid := range domain.UID(1000) {
			writes = append(writes, saveLease(uid+1))
		}
		for range 2 {
			must(t, s.Commit(t.Context(), writes))
			stored, err := s.Load(t.Context())
			must(t, err)
			busy := residentKiB(t, s)
			time.Sleep(restAfter)
			synctest.Wait()
			if resting := residentKiB(t, s); len(stored.Records) != len(writes) || busy == 0 || resting != 0 {
				t.Fatalf("%d records have taken %d KiB, and at rest %d", len(stored.Records), busy, resting)
			}
		}
	})
}
