package region

import "golang.org/x/sys/unix"

// preferHugePages is advice, which a kernel without huge pages may refuse.
func preferHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }
