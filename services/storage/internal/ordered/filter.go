package ordered

import "github.com/cespare/xxhash/v2"

// filter is a Bloom filter that grows. It says for certain that a key was never added. The zero filter
// is empty, and so is nil.
type filter struct {
	// layers each have four times the words of the one before. A key sets bits of one word.
	layers [][]uint64
	// room is how many more keys the last layer takes.
	room int
}

const firstLayerWords, keysPerWord = 64, 3

func place(key []byte) (word, bits uint64) {
	hash := xxhash.Sum64(key)
	for range 5 {
		bits, hash = bits|1<<(hash%64), hash/64
	}
	return hash, bits
}

func (f *filter) add(key []byte) {
	if f.room == 0 {
		words := firstLayerWords << (2 * len(f.layers))
		f.layers, f.room = append(f.layers, make([]uint64, words)), keysPerWord*words
	}
	layer := f.layers[len(f.layers)-1]
	word, bits := place(key)
	layer[word%uint64(len(layer))] |= bits
	f.room--
}

func (f *filter) mayHave(key []byte) bool {
	if f == nil {
		return false
	}
	word, bits := place(key)
	for _, layer := range f.layers {
		if layer[word%uint64(len(layer))]&bits == bits {
			return true
		}
	}
	return false
}
