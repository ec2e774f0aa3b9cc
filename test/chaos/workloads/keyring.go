package workloads

import (
	"fmt"
	"sync"
)

const (
	keysInUse = 4
	// usesPerKey keeps each key's history short enough to check quickly.
	usesPerKey = 150
)

// keyring hands out a few keys, of which one is hot, and replaces each as it wears out.
type keyring struct {
	mu   sync.Mutex
	uses [keysInUse]int
}

func keyName(slot, use int) string { return fmt.Sprintf("%c%d", 'a'+slot, use/usesPerKey) }

func (k *keyring) next(w *Worker) string {
	slot := 0
	if w.Random.IntN(2) == 0 {
		slot = w.Random.IntN(keysInUse)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.uses[slot]++
	return keyName(slot, k.uses[slot])
}

// all returns every key that has been handed out.
func (k *keyring) all() (keys []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for slot, uses := range k.uses {
		for use := 0; use <= uses; use += usesPerKey {
			keys = append(keys, keyName(slot, use))
		}
	}
	return keys
}
