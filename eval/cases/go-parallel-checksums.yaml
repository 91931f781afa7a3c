version: 1
language: go
message: Hash the files of a release in parallel
base:
  manifest/manifest.go: |
    package manifest

    import "io/fs"

    // Build returns one line per file, in the order given.
    func Build(files fs.FS, names []string) ([]string, error) {
    	lines := make([]string, len(names))
    	for i, name := range names {
    		line, err := checksumLine(files, name)
    		if err != nil {
    			return nil, err
    		}
    		lines[i] = line
    	}
    	return lines, nil
    }
  manifest/checksum.go: |
    package manifest

    import (
    	"crypto/sha256"
    	"fmt"
    	"io"
    	"io/fs"
    )

    func checksumLine(files fs.FS, name string) (string, error) {
    	file, err := files.Open(name)
    	if err != nil {
    		return "", err
    	}
    	defer file.Close()
    	hash := sha256.New()
    	if _, err := io.Copy(hash, file); err != nil {
    		return "", fmt.Errorf("read %s: %w", name, err)
    	}
    	return fmt.Sprintf("%x  %s", hash.Sum(nil), name), nil
    }
change:
  manifest/each.go: |
    package manifest

    import "sync"

    const workers = 4

    // each calls work for 0 to n-1, a few at a time, and returns the error of the lowest index.
    func each(n int, work func(i int) error) error {
    	errs := make([]error, n)
    	slots := make(chan struct{}, workers)
    	var running sync.WaitGroup
    	for i := range n {
    		slots <- struct{}{}
    		running.Add(1)
    		go func() {
    			defer running.Done()
    			errs[i] = work(i)
    			<-slots
    		}()
    	}
    	running.Wait()
    	for _, err := range errs {
    		if err != nil {
    			return err
    		}
    	}
    	return nil
    }
  manifest/manifest.go: |
    package manifest

    import "io/fs"

    // Build returns one line per file, in the order given. It reads several files at once, as os.DirFS allows.
    func Build(files fs.FS, names []string) ([]string, error) {
    	lines := make([]string, len(names))
    	err := each(len(names), func(i int) (err error) {
    		lines[i], err = checksumLine(files, names[i])
    		return err
    	})
    	if err != nil {
    		return nil, err
    	}
    	return lines, nil
    }
  manifest/manifest_test.go: |
    package manifest

    import (
    	"crypto/sha256"
    	"errors"
    	"fmt"
    	"io/fs"
    	"slices"
    	"strings"
    	"testing"
    	"testing/fstest"
    )

    func TestLinesKeepTheirOrder(t *testing.T) {
    	files := fstest.MapFS{}
    	var names, want []string
    	for i := range 5 * workers {
    		name := fmt.Sprint("part", i)
    		files[name] = &fstest.MapFile{Data: []byte(name)}
    		names = append(names, name)
    		want = append(want, fmt.Sprintf("%x  %s", sha256.Sum256([]byte(name)), name))
    	}
    	if got, err := Build(files, names); err != nil || !slices.Equal(got, want) {
    		t.Errorf("got %v, %v", got, err)
    	}
    }

    func TestFirstMissingFileIsReported(t *testing.T) {
    	_, err := Build(fstest.MapFS{}, []string{"one", "two"})
    	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "one") {
    		t.Errorf("got %v", err)
    	}
    }
defects: []
