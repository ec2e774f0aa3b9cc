//go:build !unix

package masterkey

import "os"

func copyOwner(*os.File, os.FileInfo) error { return nil }
